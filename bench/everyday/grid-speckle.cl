// The coefficient of diffusion that removes speckle, with neighbours from tables and one flat id.
// global: 502*1024
// local: 256
// arg: picture float[502*1024] random 1 2
// out: coefficient float[502*1024] zeros
// arg: rows int 502
// arg: columns int 1024
// arg: noise float 0.05
kernel void speckle(global const float *picture, global float *coefficient, int rows, int columns, float noise) {
    int id = get_global_id(0), row = id % rows, column = id / rows;
    float here = picture[id], n = picture[max(row - 1, 0) + rows * column] - here;
    float s = picture[min(row + 1, rows - 1) + rows * column] - here, w = picture[row + rows * max(column - 1, 0)] - here;
    float e = picture[row + rows * min(column + 1, columns - 1)] - here;
    float g = (n * n + s * s + w * w + e * e) / (here * here), l = (n + s + w + e) / here, d = 1 + 0.25f * l;
    float q = (0.5f * g - l * l / 16) / (d * d), c = 1 / (1 + (q - noise) / (noise * (1 + noise)));
    coefficient[id] = c < 0 ? 0 : c > 1 ? 1 : c;
}
