// y += a * x
//
//   abreast run examples/saxpy.cl --global 4 --arg a=2 --arg x=1,2,3,4 --arg y=zeros:4 --print y

kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
