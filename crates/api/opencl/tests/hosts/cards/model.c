// Random commands, on several queues of the CPU and two cards, leave buffers and sub-buffers as a sequential model
// does. Each waits only for those that it conflicts with. Its arguments are the first seed and the number of seeds, and
// it runs on a real card too.
#include "cards.h"

enum { BUFFERS = 3, PARTS = 4, PART = 512, SIZE = PARTS * PART, COMMANDS = 120, QUEUES = 5, UNORDERED = 3 };

enum { PINNED_SIZE = 256 << 10 };

// A buffer or one of its parts.
struct view {
    cl_mem memory;
    int buffer;
    size_t offset, size;
};

// A box within a view, or within the host's bytes.
struct box {
    size_t origin[3], row_pitch, slice_pitch;
};

// What a command uses, as a bit for each part of each buffer, and the bytes that the host gives or should get.
static struct command {
    cl_event event;
    int queue;
    unsigned reads, writes;
    unsigned char *bytes, pageable[SIZE], expected[SIZE];
} commands[COMMANDS];

static unsigned char model[BUFFERS][SIZE], *pinned;
static struct view views[BUFFERS][1 + PARTS];
static cl_command_queue queues[QUEUES];
static cl_kernel next, blend;
static cl_event waits[COMMANDS + 1], gate;
static cl_uint wait_count;
static unsigned seed;

#define ORDER wait_count, wait_count ? waits : NULL, &it->event

static size_t below(size_t limit) { return rand_r(&seed) % limit; }

static struct view any_view(int buffer) { return views[buffer][below(2) ? 0 : 1 + below(PARTS)]; }

static unsigned char *model_of(struct view view) { return model[view.buffer] + view.offset; }

static unsigned parts_of(struct view view) {
    return ((1u << view.size / PART) - 1) << (view.buffer * PARTS + view.offset / PART);
}

static void scramble(unsigned char *bytes, size_t size) {
    while (size--) *bytes++ = below(256);
}

static void open_gate(void) {
    if (gate) MUST(clSetUserEventStatus(gate, CL_COMPLETE));
    gate = NULL;
}

// Makes a command's wait list. A queue in order needs none for its own commands.
static void order(struct command *it, unsigned reads, unsigned writes, int blocks) {
    it->reads = reads, it->writes = writes;
    wait_count = 0;
    for (struct command *earlier = commands; earlier < it; earlier++) {
        int conflicts = (earlier->writes & (reads | writes)) || (earlier->reads & writes);
        if (conflicts && (earlier->queue != it->queue || it->queue == UNORDERED)) waits[wait_count++] = earlier->event;
    }
    if (blocks || below(8) == 0) open_gate();
    if (!blocks && below(12) == 0) waits[wait_count++] = gate = gate ? gate : clCreateUserEvent(context, NULL);
}

// A box of this extent that fits in the smallest view.
static struct box any_box(const size_t *extent) {
    struct box box = {{below(4), below(2), below(2)}, extent[0] + 4 * below(3)};
    box.slice_pitch = box.row_pitch * (extent[1] + below(2));
    return box;
}

static size_t row_of(struct box box, size_t y, size_t z) {
    return box.origin[0] + (box.origin[1] + y) * box.row_pitch + (box.origin[2] + z) * box.slice_pitch;
}

static void copy_box(unsigned char *from, struct box source, unsigned char *to, struct box target,
                     const size_t *extent) {
    for (size_t z = 0; z < extent[2]; z++)
        for (size_t y = 0; y < extent[1]; y++)
            memcpy(to + row_of(target, y, z), from + row_of(source, y, z), extent[0]);
}

static void enqueue(struct command *it) {
    cl_command_queue on = queues[it->queue = below(QUEUES)];
    struct view view = any_view(below(BUFFERS)), source = any_view((view.buffer + 1 + below(BUFFERS - 1)) % BUFFERS);
    unsigned char *bytes = model_of(view);
    size_t offset = below(view.size), size = 1 + below(view.size - offset),
           extent[] = {1 + below(12), 1 + below(4), 1 + below(3)};
    struct box own = any_box(extent), other = any_box(extent);
    int blocks = below(4) == 0;
    it->bytes = below(2) ? it->pageable : pinned + (it - commands) * SIZE;
    scramble(it->bytes, SIZE);
    memcpy(it->expected, it->bytes, SIZE);

    switch (below(12)) {
    case 0:
        order(it, parts_of(view), 0, blocks);
        memcpy(it->expected, bytes + offset, size);
        MUST(clEnqueueReadBuffer(on, view.memory, blocks, offset, size, it->bytes, ORDER));
        break;
    case 1:
        order(it, 0, parts_of(view), blocks);
        memcpy(bytes + offset, it->bytes, size);
        MUST(clEnqueueWriteBuffer(on, view.memory, blocks, offset, size, it->bytes, ORDER));
        break;
    case 2:
        order(it, parts_of(view), 0, blocks);
        copy_box(bytes, own, it->expected, other, extent);
        MUST(clEnqueueReadBufferRect(on, view.memory, blocks, own.origin, other.origin, extent, own.row_pitch,
                                     own.slice_pitch, other.row_pitch, other.slice_pitch, it->bytes, ORDER));
        break;
    case 3:
        order(it, 0, parts_of(view), blocks);
        copy_box(it->bytes, other, bytes, own, extent);
        MUST(clEnqueueWriteBufferRect(on, view.memory, blocks, own.origin, other.origin, extent, own.row_pitch,
                                      own.slice_pitch, other.row_pitch, other.slice_pitch, it->bytes, ORDER));
        break;
    case 4:
        order(it, parts_of(source), parts_of(view), 0);
        size = size < source.size ? size : source.size;
        memcpy(bytes + offset, model_of(source) + source.size - size, size);
        MUST(clEnqueueCopyBuffer(on, source.memory, view.memory, source.size - size, offset, size, ORDER));
        break;
    case 5:
        order(it, parts_of(source), parts_of(view), 0);
        copy_box(model_of(source), other, bytes, own, extent);
        MUST(clEnqueueCopyBufferRect(on, source.memory, view.memory, other.origin, own.origin, extent, other.row_pitch,
                                     other.slice_pitch, own.row_pitch, own.slice_pitch, ORDER));
        break;
    case 6: {
        size_t period = 1 << below(8);
        order(it, 0, parts_of(view), 0);
        offset -= offset % period;
        size = (size + period - 1) / period * period;
        for (size_t i = 0; i < size; i++) bytes[offset + i] = it->bytes[i % period];
        MUST(clEnqueueFillBuffer(on, view.memory, it->bytes, period, offset, size, ORDER));
        break;
    }
    case 7: {
        cl_map_flags flags =
            (cl_map_flags[]){CL_MAP_READ, CL_MAP_READ | CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}[below(3)];
        order(it, parts_of(view), flags == CL_MAP_READ ? 0 : parts_of(view), 1);
        unsigned char *mapped = clEnqueueMapBuffer(on, view.memory, blocks, flags, offset, size, ORDER, &err);
        MUST(err);
        MUST(clWaitForEvents(1, &it->event));
        MUST(clReleaseEvent(it->event));
        if (flags & CL_MAP_READ) EXPECT(memcmp(mapped, bytes + offset, size), 0);
        if (flags != CL_MAP_READ) memcpy(bytes + offset, memcpy(mapped, it->bytes, size), size);
        MUST(clEnqueueUnmapMemObject(on, view.memory, mapped, 0, NULL, &it->event));
        break;
    }
    case 8:
        order(it, parts_of(view), 0, 0);
        MUST(clEnqueueMigrateMemObjects(on, 1, &view.memory, blocks ? CL_MIGRATE_MEM_OBJECT_HOST : 0, ORDER));
        break;
    case 9:
        order(it, parts_of(source), parts_of(view), 0);
        size = PART / 4;
        for (size_t i = 0; i < size; i++)
            ((cl_uint *)bytes)[i] = ((cl_uint *)model_of(source))[i] + 5 * ((cl_uint *)bytes)[i];
        MUST(clSetKernelArg(blend, 0, sizeof(cl_mem), &source.memory));
        MUST(clSetKernelArg(blend, 1, sizeof(cl_mem), &view.memory));
        MUST(clEnqueueNDRangeKernel(on, blend, 1, NULL, &size, NULL, ORDER));
        break;
    default:
        order(it, 0, parts_of(view), 0);
        size = view.size / 4;
        for (size_t i = 0; i < size; i++) ((cl_uint *)bytes)[i] = 3 * ((cl_uint *)bytes)[i] + 1;
        MUST(clSetKernelArg(next, 0, sizeof(cl_mem), &view.memory));
        MUST(clEnqueueNDRangeKernel(on, next, 1, NULL, &size, NULL, ORDER));
    }
}

// One buffer starts as zeros, one is in the host's own memory, and one is large enough to be pinned.
static void make_buffers(void) {
    static _Alignas(128) unsigned char borrowed[SIZE];
    memset(model, 0, sizeof model);
    scramble(model[1], SIZE);
    cl_mem whole[] = {make_buffer(SIZE),
                      clCreateBuffer(context, CL_MEM_USE_HOST_PTR, SIZE, memcpy(borrowed, model[1], SIZE), NULL),
                      clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, PINNED_SIZE, NULL, NULL)};
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        views[buffer][0] = (struct view){whole[buffer], buffer, 0, SIZE};
        for (int part = 0; part < PARTS; part++)
            views[buffer][1 + part] =
                (struct view){make_part(whole[buffer], part * PART, PART), buffer, part * PART, PART};
    }
}

static void try_seed(void) {
    make_buffers();
    for (int i = 0; i < COMMANDS; i++) enqueue(&commands[i]);
    open_gate();
    for (int i = 0; i < COMMANDS; i++) {
        struct command *it = &commands[i * 7 % COMMANDS];
        if (below(4) == 0) AWAIT(status_of(it->event) <= CL_COMPLETE);
        MUST(clWaitForEvents(1, &it->event));
        EXPECT(memcmp(it->bytes, it->expected, SIZE), 0);
        MUST(clReleaseEvent(it->event));
    }
    for (int buffer = 0; buffer < BUFFERS; buffer++) {
        unsigned char bytes[SIZE];
        MUST(clEnqueueReadBuffer(queues[below(QUEUES)], views[buffer][0].memory, CL_TRUE, 0, SIZE, bytes, 0, NULL,
                                 NULL));
        EXPECT(memcmp(bytes, model[buffer], SIZE), 0);
        for (int view = 0; view <= PARTS; view++) MUST(clReleaseMemObject(views[buffer][view].memory));
    }
}

int main(int count, char **arguments) {
    if (&stand_in) stand_in.cards = 2;
    open_cards();
    queues[0] = cpu;
    queues[1] = gpu;
    queues[2] = make_queue(CL_QUEUE_PROFILING_ENABLE);
    queues[UNORDERED] = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    device = devices[device_count - 1];
    queues[4] = make_queue(0);
    next = clCreateKernel(program, "next", NULL);
    blend = clCreateKernel(program, "blend", NULL);
    pinned =
        map(gpu, clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, PINNED_SIZE, NULL, NULL), CL_MAP_WRITE, 0, PINNED_SIZE);
    unsigned first = count > 2 ? atoi(arguments[1]) : 0, seeds = count > 2 ? atoi(arguments[2]) : 40;
    for (unsigned next_seed = first; next_seed < first + seeds; next_seed++) {
        printf("\rseed %u ", seed = next_seed);
        try_seed();
    }
    puts("and those before it agree");
}
