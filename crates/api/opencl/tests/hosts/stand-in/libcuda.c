// A stand-in for NVIDIA's driver, with "device" memory on the heap.
//
// It is as lazy as CUDA's documentation allows. Work waits in its stream until somebody needs its end, or until a
// seeded coin says so, so a missing wait gives a wrong result. A call that breaks one of CUDA's rules aborts.
// With -DBEFORE_STREAMS it has only the calls that a card cannot do without.
#define _GNU_SOURCE
#include "stand-in.h"

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct stand_in stand_in = {
    .cards = 1, .capability = {9, 9, 9, 9}, .version = 13000, .room = 1 << 30, .milliseconds = 1000};

enum { OUT_OF_MEMORY = 2, INVALID_VALUE = 1, BUSY = 46, NOT_READY = 600, LAUNCH_FAILED = 719, MOST = 4096 };

#define REQUIRE(condition)                                                                                             \
    ((condition) ? (void)0 : (fprintf(stderr, "stand-in: %s: not %s\n", __func__, #condition), abort()))

// Memory on a card, or pinned on the host if `card` is -1.
struct block {
    char *start;
    size_t size;
    int card;
};

struct module {
    int words, card, may_start_early;
    char name[32];
};

struct box {
    char *start;
    size_t pitch, slice;
};

struct event {
    struct stream *stream;
    long position;
    int is_timed;
};

struct operation {
    struct operation *next;

    enum { COPY, FILL, LAUNCH, WAIT, WRITE_WORD, NOTHING } kind;
    struct box from, to;
    size_t extent[3];
    char *owned;
    uint32_t value;
    struct event awaited;
    struct module module;
    uint32_t *buffers[2], *fault;
};

struct stream {
    struct operation *first, *last;
    long issued, done;
    int card;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct block blocks[MOST];
static struct stream streams[MOST];
static int block_count, stream_count = 4, retains[4], lost[4];
static size_t used;
static unsigned seed = 1;
static __thread int current[8], depth;

static void unlock(int *unused) { pthread_mutex_unlock(&mutex); }

#define LOCK __attribute__((cleanup(unlock))) int locked = pthread_mutex_lock(&mutex)
// Starts a call that needs a current context.
#define ENTER                                                                                                          \
    LOCK;                                                                                                              \
    REQUIRE(depth > 0 && retains[CARD] > 0)
#define ENTER_UNLESS_LOST                                                                                              \
    ENTER;                                                                                                             \
    if (lost[CARD]) return LAUNCH_FAILED
#define CARD current[depth - 1]

static struct block *find(const void *address, size_t length) {
    for (struct block *block = blocks; block < blocks + block_count; block++) {
        size_t offset = (uintptr_t)address - (uintptr_t)block->start;
        if (offset < block->size && length <= block->size - offset) return block;
    }
    return NULL;
}

static int is_on(int card, const void *address, size_t length) {
    struct block *block = find(address, length);
    return block && block->card == card;
}

static void add_block(void *start, size_t size, int card) {
    REQUIRE(block_count < MOST);
    blocks[block_count++] = (struct block){start, size, card};
    stand_in.live_blocks++;
}

static size_t remove_block(void *start, int card) {
    struct block *block = find(start, 1);
    REQUIRE(block && block->start == start && block->card == card);
    size_t size = block->size;
    *block = blocks[--block_count];
    stand_in.live_blocks--;
    return size;
}

static size_t span(struct box box, const size_t *extent) {
    return (extent[2] - 1) * box.slice + (extent[1] - 1) * box.pitch + extent[0];
}

static void copy_box(struct box from, struct box to, const size_t *extent) {
    for (size_t z = 0; z < extent[2]; z++)
        for (size_t y = 0; y < extent[1]; y++)
            memcpy(to.start + z * to.slice + y * to.pitch, from.start + z * from.slice + y * from.pitch, extent[0]);
}

static void run_kernel(struct operation *launch, int card) {
    const char *name = launch->module.name;
    uint32_t *first = launch->buffers[0], *second = launch->buffers[1];
    size_t items = launch->extent[0];
    if (!strcmp(name, "crash")) {
        lost[card] = 1;
    } else if (!strcmp(name, "stray")) {
        *launch->fault = 1;
    } else if (!strcmp(name, "seven")) {
        REQUIRE(is_on(card, first, 4));
        first[0] = 7;
    } else if (!strcmp(name, "blend")) {
        REQUIRE(is_on(card, first, 4 * items) && is_on(card, second, 4 * items));
        for (size_t i = 0; i < items; i++) second[i] = first[i] + 5 * second[i];
    } else {
        REQUIRE(is_on(card, first, 4 * items));
        for (size_t i = 0; i < items; i++) first[i] = 3 * first[i] + 1;
    }
}

static int advance(struct stream *stream, long position);

// Does a stream's first operation, unless it cannot be done yet.
static int step(struct stream *stream) {
    struct operation *it = stream->first;
    if (!it || lost[stream->card]) return 0;
    if (it->kind == WAIT && !advance(it->awaited.stream, it->awaited.position)) return 0;
    if (it->kind == LAUNCH && stand_in.holds_slow && !strcmp(it->module.name, "slow")) return 0;
    if (it->kind == COPY) {
        REQUIRE(it->owned || find(it->from.start, span(it->from, it->extent)));
        REQUIRE(it->value || find(it->to.start, span(it->to, it->extent)));
        copy_box(it->from, it->to, it->extent);
    } else if (it->kind == FILL) {
        REQUIRE(is_on(stream->card, it->to.start, it->extent[0]));
        for (size_t i = 0; i < it->extent[0]; i++) it->to.start[i] = it->value >> 8 * (i % 4);
    } else if (it->kind == WRITE_WORD) {
        __atomic_store_n((uint32_t *)it->to.start, it->value, __ATOMIC_RELEASE);
    } else if (it->kind == LAUNCH) {
        run_kernel(it, stream->card);
        if (lost[stream->card]) return 0;
    }
    stream->first = it->next;
    stream->done++;
    free(it->owned);
    free(it);
    return 1;
}

static int advance(struct stream *stream, long position) {
    while (stream->done < position && step(stream)) {
    }
    return stream->done >= position;
}

static int wait_for(struct stream *stream, long position) {
    while (!advance(stream, position)) {
        if (lost[stream->card]) return LAUNCH_FAILED;
        pthread_mutex_unlock(&mutex);
        usleep(100);
        pthread_mutex_lock(&mutex);
    }
    return 0;
}

static struct stream *stream_of(struct stream *handle) {
    if (!handle) streams[CARD].card = CARD;
    REQUIRE(!handle || handle->card == CARD);
    return handle ? handle : &streams[CARD];
}

static int issue(struct stream *handle, struct operation operation) {
    struct stream *stream = stream_of(handle);
    struct operation *it = malloc(sizeof *it);
    *it = operation;
    *(stream->first ? &stream->last->next : &stream->first) = it;
    stream->last = it;
    stream->issued++;
    if (rand_r(&seed) % 4 == 0) step(&streams[rand_r(&seed) % stream_count]);
    return 0;
}

// Pageable memory is read before the call returns. A copy to it has ended by then.
static int copy(struct stream *stream, struct box from, int is_from_host, struct box to, int is_to_host, size_t width,
                size_t height, size_t slices) {
    struct operation it = {.kind = COPY, .from = from, .to = to, .extent = {width, height, slices}};
    size_t from_span = span(from, it.extent), to_span = span(to, it.extent);
    REQUIRE((is_from_host || is_on(CARD, from.start, from_span)) && (is_to_host || is_on(CARD, to.start, to_span)));
    stand_in.uploaded += is_from_host * width * height * slices;
    stand_in.downloaded += is_to_host * width * height * slices;
    if (is_from_host && !is_on(-1, from.start, from_span))
        it.from.start = it.owned = memcpy(malloc(from_span), from.start, from_span);
    it.value = is_to_host && !is_on(-1, to.start, to_span);
    issue(stream, it);
    return it.value ? wait_for(stream_of(stream), stream_of(stream)->issued) : 0;
}

static int copy_range(struct stream *stream, char *from, int is_from_host, char *to, int is_to_host, size_t size) {
    return copy(stream, (struct box){from}, is_from_host, (struct box){to}, is_to_host, size, 1, 1);
}

static int fill(struct stream *stream, char *start, uint32_t word, size_t size) {
    return issue(stream, (struct operation){.kind = FILL, .to = {start}, .extent = {size}, .value = word});
}

int cuInit(unsigned flags) {
    stand_in.starts++;
    return stand_in.start_error;
}

int cuGetErrorString(int error, const char **text) {
    *text = error == OUT_OF_MEMORY ? "out of memory" : "some error";
    return 0;
}

int cuDeviceGetCount(int *count) {
    *count = stand_in.cards;
    return 0;
}

int cuDeviceGet(int *card, int ordinal) {
    *card = ordinal;
    return 0;
}

int cuDeviceGetName(char *name, int room, int card) {
    strcpy(name, "stand-in");
    return 0;
}

int cuDeviceTotalMem_v2(size_t *size, int card) {
    *size = 1 << 30;
    return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int card) {
    *value = attribute == 16 ? 132 : attribute == 75 ? stand_in.capability[card] : attribute == 97 ? 227 << 10 : 0;
    return 0;
}

int cuDevicePrimaryCtxRetain(size_t *context, int card) {
    LOCK;
    if (stand_in.is_busy) return BUSY;
    stand_in.open_contexts += retains[card]++ == 0;
    *context = card + 1;
    return 0;
}

int cuCtxPushCurrent_v2(size_t context) {
    current[depth++] = context - 1;
    return 0;
}

int cuCtxPopCurrent_v2(size_t *context) {
    REQUIRE(depth > 0);
    *context = current[--depth] + 1;
    return 0;
}

int cuMemAlloc_v2(void **start, size_t size) {
    ENTER_UNLESS_LOST;
    if (used + size > stand_in.room) return OUT_OF_MEMORY;
    used += size;
    stand_in.allocations++;
    add_block(*start = memset(aligned_alloc(256, size), 0xa5, size), size, CARD);
    return 0;
}

int cuMemFree_v2(void *start) {
    ENTER;
    used -= remove_block(start, CARD);
    free(start);
    return 0;
}

int cuMemHostAlloc(void **start, size_t size, unsigned flags) {
    ENTER;
    add_block(*start = memset(malloc(size), 0xa5, size), size, -1);
    return 0;
}

int cuMemHostGetDevicePointer_v2(void **on_card, void *start, unsigned flags) {
    ENTER;
    *on_card = start;
    return 0;
}

int cuMemsetD8_v2(char *start, unsigned char byte, size_t size) {
    ENTER_UNLESS_LOST;
    return fill(NULL, start, byte * 0x01010101u, size);
}

int cuMemcpyHtoD_v2(char *to, char *from, size_t size) {
    ENTER_UNLESS_LOST;
    return copy_range(NULL, from, 1, to, 0, size);
}

int cuStreamSynchronize(struct stream *stream) {
    ENTER_UNLESS_LOST;
    stand_in.host_waits++;
    return wait_for(stream_of(stream), stream_of(stream)->issued);
}

int cuMemcpyDtoH_v2(char *to, char *from, size_t size) {
    ENTER_UNLESS_LOST;
    return copy_range(NULL, from, 0, to, 1, size) ?: wait_for(stream_of(NULL), stream_of(NULL)->issued);
}

int cuModuleLoadDataEx(struct module **module, const char *text, unsigned count, int *options, void **values) {
    ENTER_UNLESS_LOST;
    *module = calloc(1, sizeof **module);
    **module = (struct module){.words = atoi(strstr(text, "launch[") + strlen("launch[")) / 8, .card = CARD};
    REQUIRE(atoi(strstr(text, "sm_") + strlen("sm_")) <= 10 * stand_in.capability[CARD]);
    (*module)->may_start_early = strstr(text, "griddepcontrol.wait") && !strstr(text, "ld.global.nc");
    stand_in.modules++;
    stand_in.live_objects++;
    return 0;
}

int cuModuleUnload(struct module *module) {
    ENTER;
    stand_in.live_objects--;
    free(module);
    return 0;
}

int cuFuncSetAttribute(struct module *function, int attribute, int value) {
    ENTER;
    return 0;
}

int cuModuleGetFunction(struct module **function, struct module *module, const char *name) {
    ENTER;
    REQUIRE(sscanf(name, "kernel_%31s", module->name) == 1);
    *function = module;
    return 0;
}

// A kernel's buffers are the parameters that point into a card's memory, and its fault word is pinned.
int cuLaunchKernel(struct module *function, unsigned columns, unsigned rows, unsigned layers, unsigned x, unsigned y,
                   unsigned z, unsigned shared, struct stream *stream, uint32_t ***parameters, void **extra) {
    ENTER_UNLESS_LOST;
    REQUIRE(function->card == CARD);
    if (x * y * z > 1024 || z > 64 || rows > 65535 || layers > 65535) return INVALID_VALUE;
    char thread[16];
    pthread_getname_np(pthread_self(), thread, sizeof thread);
    if (!strcmp(thread, "abreast launch")) {
        stand_in.submitted++;
        if (stand_in.refuses_submitter) return INVALID_VALUE;
    }
    struct operation it = {.kind = LAUNCH, .module = *function, .extent = {(size_t)columns * x}};
    for (int i = 0, buffers = 0; i < function->words; i++) {
        uint32_t *word = parameters[0][i];
        if (is_on(CARD, word, 1) && buffers < 2) it.buffers[buffers++] = word;
        if (is_on(-1, word, 1)) it.fault = word;
    }
    stand_in.launches++;
    return issue(stream, it);
}

#ifndef BEFORE_STREAMS
int cuDriverGetVersion(int *version) {
    *version = stand_in.version;
    return 0;
}

struct configuration {
    unsigned columns, rows, layers, x, y, z, shared;
    struct stream *stream;

    struct {
        int id, gap, value;
    } *attribute;

    unsigned attribute_count;
};

// A launch that starts early must itself wait for the one before it.
int cuLaunchKernelEx(struct configuration *it, struct module *function, uint32_t ***parameters, void **extra) {
    REQUIRE(it->attribute_count == 1 && it->attribute->id == 6 && it->attribute->value == 1);
    REQUIRE(function->may_start_early);
    __atomic_fetch_add(&stand_in.early_starts, 1, __ATOMIC_RELAXED);
    return cuLaunchKernel(function, it->columns, it->rows, it->layers, it->x, it->y, it->z, it->shared, it->stream,
                          parameters, extra);
}

int cuDevicePrimaryCtxRelease_v2(int card) {
    LOCK;
    REQUIRE(retains[card] > 0);
    if (--retains[card] == 0) {
        stand_in.open_contexts--;
        lost[card] = 0;
        for (struct stream *stream = streams; stream < streams + stream_count; stream++)
            if (stream->card == card) stream->first = NULL, stream->done = stream->issued;
    }
    return 0;
}

int cuMemFreeHost(void *start) {
    ENTER;
    remove_block(start, -1);
    free(start);
    return 0;
}

int cuMemHostRegister_v2(void *start, size_t size, unsigned flags) {
    ENTER;
    stand_in.pins++;
    add_block(start, size, -1);
    return 0;
}

int cuMemHostUnregister(void *start) {
    ENTER;
    remove_block(start, -1);
    return 0;
}

int cuStreamCreate(struct stream **stream, unsigned flags) {
    ENTER_UNLESS_LOST;
    REQUIRE(flags == 1 && stream_count < MOST);
    *stream = &streams[stream_count++];
    (*stream)->card = CARD;
    stand_in.live_objects++;
    return 0;
}

int cuStreamDestroy_v2(struct stream *stream) {
    ENTER;
    stand_in.live_objects--;
    return 0;
}

// The caller watches for the word, so it mostly comes at once.
int cuStreamWriteValue32_v2(struct stream *stream, char *word, unsigned value, unsigned flags) {
    ENTER_UNLESS_LOST;
    issue(stream, (struct operation){.kind = WRITE_WORD, .to = {word}, .value = value});
    if (rand_r(&seed) % 16) advance(stream_of(stream), stream_of(stream)->issued);
    return 0;
}

int cuEventCreate(struct event **event, unsigned flags) {
    ENTER_UNLESS_LOST;
    *event = calloc(1, sizeof **event);
    (*event)->is_timed = !(flags & 2);
    stand_in.live_objects++;
    return 0;
}

int cuEventDestroy_v2(struct event *event) {
    ENTER;
    stand_in.live_objects--;
    free(event);
    return 0;
}

int cuEventRecord(struct event *event, struct stream *stream) {
    ENTER_UNLESS_LOST;
    stand_in.marks++;
    issue(stream, (struct operation){.kind = NOTHING});
    event->stream = stream_of(stream);
    event->position = event->stream->issued;
    return 0;
}

int cuEventQuery(struct event *event) {
    ENTER_UNLESS_LOST;
    if (rand_r(&seed) % 2) advance(event->stream, event->position);
    return event->stream->done >= event->position ? 0 : NOT_READY;
}

int cuEventSynchronize(struct event *event) {
    ENTER_UNLESS_LOST;
    return wait_for(event->stream, event->position);
}

int cuStreamWaitEvent(struct stream *stream, struct event *event, unsigned flags) {
    ENTER_UNLESS_LOST;
    stand_in.card_waits++;
    return issue(stream, (struct operation){.kind = WAIT, .awaited = *event});
}

int cuEventElapsedTime(float *milliseconds, struct event *start, struct event *end) {
    ENTER_UNLESS_LOST;
    REQUIRE(start->is_timed && end->is_timed);
    if (start->stream->done < start->position || end->stream->done < end->position) return NOT_READY;
    *milliseconds = stand_in.milliseconds * (end->position - start->position - 1);
    return 0;
}

int cuMemcpyHtoDAsync_v2(char *to, char *from, size_t size, struct stream *stream) {
    ENTER_UNLESS_LOST;
    return copy_range(stream, from, 1, to, 0, size);
}

int cuMemcpyDtoHAsync_v2(char *to, char *from, size_t size, struct stream *stream) {
    ENTER_UNLESS_LOST;
    return copy_range(stream, from, 0, to, 1, size);
}

int cuMemcpyDtoDAsync_v2(char *to, char *from, size_t size, struct stream *stream) {
    ENTER_UNLESS_LOST;
    return copy_range(stream, from, 0, to, 0, size);
}

int cuMemsetD8Async(char *start, unsigned char byte, size_t size, struct stream *stream) {
    ENTER_UNLESS_LOST;
    return fill(stream, start, byte * 0x01010101u, size);
}

int cuMemsetD32Async(char *start, unsigned word, size_t count, struct stream *stream) {
    ENTER_UNLESS_LOST;
    return (uintptr_t)start % 4 ? INVALID_VALUE : fill(stream, start, word, 4 * count);
}

struct side {
    size_t x, y, z, level;
    int type;
    char *host, *device;
    void *array, *reserved;
    size_t pitch, height;
};

struct box_copy {
    struct side from, to;
    size_t width, height, depth;
};

static struct box box_of(struct side side, struct box_copy *it) {
    REQUIRE(side.pitch >= it->width && (it->depth == 1 || side.height >= it->height) && !(side.x | side.y | side.z));
    return (struct box){side.type == 1 ? side.host : side.device, side.pitch, side.pitch * side.height};
}

int cuMemcpy3DAsync_v2(struct box_copy *it, struct stream *stream) {
    ENTER_UNLESS_LOST;
    return copy(stream, box_of(it->from, it), it->from.type == 1, box_of(it->to, it), it->to.type == 1, it->width,
                it->height, it->depth);
}
#endif
