// Finds edges in a picture of bytes.
// global: 1920,1080
// arg: grey uchar[1920*1080] random 0 256
// out: edges uchar[1920*1080] zeros
// arg: width int 1920
// arg: height int 1080
kernel void sobel(global const uchar *grey, global uchar *edges, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1 || y < 1 || x >= width - 1 || y >= height - 1)
        return;
    global const uchar *p = grey + y * width + x;
    int across = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] - p[width - 1];
    int down = p[width - 1] + 2 * p[width] + p[width + 1] - p[-1 - width] - 2 * p[-width] - p[1 - width];
    edges[y * width + x] = convert_uchar_sat((abs(across) + abs(down)) / 2);
}
