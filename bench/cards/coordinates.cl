// Splits indices into coordinates, by a width and a height that are arguments.
// global: 1048576
// arg: width int 1000
// arg: height int 77
// out: sums int[1048576] zeros
kernel void split(int width, int height, global int *sums) {
    int id = get_global_id(0), sum = 0;
    for (int k = 0; k < 40; k++) {
        int index = id + k * 1237;
        sum += index % width + index / width % height;
    }
    sums[id] = sum;
}
