// Black-Scholes prices, from exp, log, sqrt and erf.
// global: 262144
// arg: spot float[262144] random 5 30
// arg: strike float[262144] random 1 100
// arg: years float[262144] random 0.25 10
// out: call float[262144] zeros
// out: put float[262144] zeros
float normal(float x) {
    return 0.5f + 0.5f * erf(x * M_SQRT1_2_F);
}

kernel void price(global const float *spot, global const float *strike, global const float *years,
                  global float *call, global float *put) {
    const float rate = 0.02f, volatility = 0.3f;
    size_t i = get_global_id(0);
    float spread = volatility * sqrt(years[i]);
    float d1 = (log(spot[i] / strike[i]) + (rate + 0.5f * volatility * volatility) * years[i]) / spread;
    float discounted = strike[i] * exp(-rate * years[i]);
    call[i] = spot[i] * normal(d1) - discounted * normal(d1 - spread);
    put[i] = call[i] - spot[i] + discounted;
}
