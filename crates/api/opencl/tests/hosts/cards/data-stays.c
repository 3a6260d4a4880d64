// Commands run where the data is, and only the bytes that the host asks for cross the bus.
#include "cards.h"

enum { SIDE = 256, SIZE = 4 * SIDE * SIDE };

static void expect_traffic(size_t uploaded, size_t downloaded) {
    MUST(clFinish(gpu));
    EXPECT(stand_in.uploaded, uploaded);
    EXPECT(stand_in.downloaded, downloaded);
    stand_in.uploaded = stand_in.downloaded = 0;
}

int main(void) {
    open_cards();
    cl_mem buffer = make_buffer(SIZE), other = make_buffer(SIZE);
    cl_image_format format = {CL_R, CL_UNSIGNED_INT32};
    cl_mem image = clCreateImage(context, 0, &format, &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, SIDE, SIDE}, NULL, NULL);
    size_t corner[] = {0, 0, 0}, inside[] = {8, 8, 0}, all[] = {SIDE, SIDE, 1}, tile[] = {5, 7, 1};
    cl_uint four = 4, nines[] = {9, 9, 9, 9};
    MUST(run(gpu, "next", buffer, SIZE / 4, NULL, NULL));
    MUST(clEnqueueFillBuffer(gpu, buffer, &four, 4, 0, 64, 0, NULL, NULL));
    MUST(clEnqueueCopyBufferToImage(gpu, buffer, image, 0, corner, all, 0, NULL, NULL));
    MUST(clEnqueueFillImage(gpu, image, nines, inside, tile, 0, NULL, NULL));
    MUST(clEnqueueCopyImageToBuffer(gpu, image, other, corner, all, 0, 0, NULL, NULL));
    MUST(clEnqueueCopyBuffer(gpu, other, buffer, 0, 0, SIZE, 0, NULL, NULL));
    expect_traffic(0, 0);

    EXPECT(read_word(gpu, buffer, 0), 4);
    EXPECT(read_word(gpu, buffer, 14 * SIDE + 12), 9);
    EXPECT(read_word(gpu, buffer, 14 * SIDE + 13), 1);
    EXPECT(read_word(cpu, buffer, 15 * SIDE + 12), 1);
    expect_traffic(0, 16);

    cl_uint *mapped = map(gpu, buffer, CL_MAP_READ | CL_MAP_WRITE, 64, 16);
    mapped[1] += 10;
    MUST(clEnqueueUnmapMemObject(gpu, buffer, mapped, 0, NULL, NULL));
    MUST(run(gpu, "next", buffer, SIZE / 4, NULL, NULL));
    EXPECT(read_word(gpu, buffer, 17), 3 * 11 + 1);
    expect_traffic(16, 20);

    MUST(run(cpu, "next", make_part(buffer, 1024, 128), 32, NULL, NULL));
    MUST(clFinish(cpu));
    MUST(run(gpu, "next", buffer, SIZE / 4, NULL, NULL));
    expect_traffic(128, 128);
}
