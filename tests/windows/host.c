// A Windows program that uses the driver which OCL_ICD_FILENAMES names, as a loader would: through its table of
// functions. It checks results, the registers that its callees must keep, and walking the stack of a running kernel.
#define CL_TARGET_OPENCL_VERSION 300
#include <windows.h>

#include <CL/cl_icd.h>
#include <stdio.h>
#include <stdlib.h>
#include <tlhelp32.h>

#define CHECK(truth) ((truth) ? (void)0 : (printf("line %d: %s\n", __LINE__, #truth), exit(1)))

static cl_icd_dispatch *cl;
static HMODULE driver;
static cl_command_queue queue;

static const char *source =
    "__attribute__((noinline)) uint mix(uint x, global uint *a, uint far) {\n"
    "    for (int i = 0; i < 40; i++) x = x * 1664525u + (x >> 7);\n"
    "    return x + a[far];\n"
    "}\n"
    "kernel void spin(global volatile uint *flags, global uint *a) {\n"
    "    flags[0] = 1;\n"
    "    while (flags[1] == 0) a[0] = mix(a[0], a, a[0] | 1024);\n"
    "}\n"
    "kernel void sines(global float *a) {\n"
    "    size_t i = get_global_id(0);\n"
    "    a[i] = sin((float)i) * sin((float)i) + cos((float)i) * cos((float)i) + i;\n"
    "}\n";

static size_t launched_items;

static DWORD WINAPI launch(void *kernel) {
    CHECK(!cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &launched_items, NULL, 0, NULL, NULL));
    CHECK(!cl->clFinish(queue));
    return 0;
}

// Whether `xmm6` to `xmm15` are the same after a launch.
static int keeps_vector_registers(cl_kernel kernel) {
    CONTEXT before, after;
    __asm__ volatile("pcmpeqd %%xmm6, %%xmm6; pcmpeqd %%xmm15, %%xmm15" ::: "xmm6", "xmm15");
    RtlCaptureContext(&before);
    launch(kernel);
    RtlCaptureContext(&after);
    return !memcmp(&before.Xmm6, &after.Xmm6, 10 * sizeof before.Xmm6) && before.MxCsr >> 6 == after.MxCsr >> 6;
}

static HMODULE module_at(DWORD64 address) {
    HMODULE module = NULL;
    DWORD flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    GetModuleHandleExA(flags, (const char *)address, &module);
    return module;
}

// The number of frames of generated code that a thread is in. The first frame after them must be the driver's.
static int generated_frames(CONTEXT context) {
    int frames = 0;
    for (; !module_at(context.Rip); frames++) {
        CHECK(frames < 8);
        DWORD64 base, frame;
        void *data;
        RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(context.Rip, &base, NULL);
        if (function) {
            RtlVirtualUnwind(UNW_FLAG_NHANDLER, base, context.Rip, function, &context, &data, &frame, NULL);
        } else {
            context.Rip = *(DWORD64 *)context.Rsp;
            context.Rsp += 8;
        }
    }
    CHECK(frames == 0 || module_at(context.Rip) == driver);
    return frames;
}

// Stops the process's other threads many times. Returns the most frames of generated code that one was in.
static int deepest_sample(void) {
    HANDLE threads[64];
    int count = 0, deepest = 0;
    THREADENTRY32 entry = {sizeof entry};
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    for (BOOL more = Thread32First(snapshot, &entry); more && count < 64; more = Thread32Next(snapshot, &entry)) {
        if (entry.th32OwnerProcessID != GetCurrentProcessId() || entry.th32ThreadID == GetCurrentThreadId()) continue;
        threads[count++] = OpenThread(THREAD_ALL_ACCESS, FALSE, entry.th32ThreadID);
    }
    for (int sample = 0; sample < 400 * count; sample++) {
        CONTEXT context = {.ContextFlags = CONTEXT_FULL};
        HANDLE thread = threads[sample % count];
        SuspendThread(thread);
        int frames = GetThreadContext(thread, &context) ? generated_frames(context) : 0;
        ResumeThread(thread);
        if (frames > deepest) deepest = frames;
        Sleep(1);
    }
    return deepest;
}

int main(void) {
    CHECK(driver = LoadLibraryA(getenv("OCL_ICD_FILENAMES")));
    void *(*find)(const char *) = (void *)GetProcAddress(driver, "clGetExtensionFunctionAddress");
    cl_int (*platforms)(cl_uint, cl_platform_id *, cl_uint *) = find("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    cl_device_id device;
    CHECK(!platforms(1, &platform, NULL));
    cl = *(cl_icd_dispatch **)platform;
    CHECK(!cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    cl_context context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = cl->clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    CHECK(!cl->clBuildProgram(program, 0, NULL, "", NULL, NULL));

    static float sums[1000];
    cl_mem buffer = cl->clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof sums, NULL, NULL);
    cl_kernel sines = cl->clCreateKernel(program, "sines", NULL);
    CHECK(!cl->clSetKernelArg(sines, 0, sizeof buffer, &buffer));
    launched_items = 1000;
    // A kernel that has proved quick runs on its caller's thread.
    for (int launches = 0; launches < 5; launches++) CHECK(keeps_vector_registers(sines));
    CHECK(!cl->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));
    for (int i = 0; i < 1000; i++) CHECK(sums[i] > i + 0.999f && sums[i] < i + 1.001f);

    static volatile cl_uint flags[2];
    cl_mem shared = cl->clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof flags, (void *)flags, NULL);
    cl_kernel spin = cl->clCreateKernel(program, "spin", NULL);
    CHECK(!cl->clSetKernelArg(spin, 0, sizeof shared, &shared) && !cl->clSetKernelArg(spin, 1, sizeof buffer, &buffer));
    launched_items = 1;
    HANDLE launcher = CreateThread(NULL, 0, launch, spin, 0, NULL);
    while (!flags[0]) Sleep(1);
    // The trampoline, the entry, and a callee or the thunk of the slow path.
    CHECK(deepest_sample() >= 3);
    flags[1] = 1;
    WaitForSingleObject(launcher, INFINITE);
    puts("the driver works");
}
