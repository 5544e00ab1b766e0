// The little of the C library that firmware has. zig's own memcpy and memset are several times slower on this core.
#include <stddef.h>
#include <stdint.h>

typedef uint32_t __attribute__((may_alias)) any_word;

__attribute__((no_builtin)) void* memcpy(void* restrict to, const void* restrict from, size_t size) {
  const size_t words = ((uintptr_t)to | (uintptr_t)from) % 4 ? 0 : size / 4;
#pragma GCC unroll 4
  for (size_t k = 0; k < words; k++) ((any_word*)to)[k] = ((const any_word*)from)[k];
  for (size_t k = 4 * words; k < size; k++) ((char*)to)[k] = ((const char*)from)[k];
  return to;
}

__attribute__((no_builtin)) void* memset(void* to, int byte, size_t size) {
  const size_t words = (uintptr_t)to % 4 ? 0 : size / 4;
#pragma GCC unroll 4
  for (size_t k = 0; k < words; k++) ((any_word*)to)[k] = (uint8_t)byte * 0x01010101u;
  for (size_t k = 4 * words; k < size; k++) ((char*)to)[k] = byte;
  return to;
}

// Printing is dropped, as a kernel's is in hardware.
__attribute__((weak)) int printf(const char* format, ...) { return 0; }
__attribute__((weak)) int puts(const char* text) { return 0; }
__attribute__((weak)) int putchar(int letter) { return letter; }
