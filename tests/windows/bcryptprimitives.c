// Rust's standard library takes random bytes from this library, which Wine 8 lacks.
#include <windows.h>

BOOLEAN WINAPI SystemFunction036(void *bytes, ULONG length);

__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *bytes, SIZE_T length) {
    return SystemFunction036(bytes, length);
}
