// What every model and its harness share.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// Linking libc++ would first build it, for over a minute. A model needs only these from it.
void* operator new(size_t size) { return malloc(size); }
void* operator new[](size_t size) { return malloc(size); }
void operator delete(void* block) noexcept { free(block); }
void operator delete[](void* block) noexcept { free(block); }
void operator delete(void* block, size_t) noexcept { free(block); }
void operator delete[](void* block, size_t) noexcept { free(block); }

// Marks a function that Python calls.
#define EXPORT extern "C" __attribute__((visibility("default")))

typedef uint64_t Word;

struct Zeroed {
  static void* operator new(size_t size) { return calloc(1, size); }
};

template <size_t Count>
unsigned _BitInt(64 * Count) join(const Word (&words)[Count]) {
  unsigned _BitInt(64 * Count) number;
  memcpy(&number, words, sizeof(words));
  return number;
}

template <size_t Bits>
struct Signal {
  static const size_t bits = Bits, count = (Bits + 63) / 64;
  Word data[count];

  template <class Number>
  void set(Number number) {
    memcpy(data, &number, sizeof(data));
    data[count - 1] &= ~0ul >> (64 * count - Bits);
  }
};

// A port's bits, 32 to a word and least significant first. Bits above its width must stay zero.
template <size_t Bits>
uint32_t* words(Signal<Bits>& port) {
  return reinterpret_cast<uint32_t*>(port.data);
}

// Verilog's operators, for every operand: C++ leaves long shifts and divisions by zero undefined.
// clang-format off
#define OPERATOR template <class Number> Number
template <class Number> auto with_sign(Number x) { return (signed _BitInt(8 * sizeof(Number)))x; }
OPERATOR up(Number x, Word by) { return by < 8 * sizeof(x) ? x << by : 0; }
OPERATOR down(Number x, Word by) { return by < 8 * sizeof(x) ? x >> by : 0; }
OPERATOR down_with_sign(Number x, Word by) { return with_sign(x) < 0 ? ~down(~x, by) : down(x, by); }
OPERATOR either_way(Number x, Word by) { return with_sign(by) < 0 ? up(x, -by) : down(x, by); }
// clang-format on

inline Word divide(Word x, Word y) { return x / y; }

// Bit by bit, since the compiler would call a library that is not linked.
template <class Number>
Number divide(Number x, Number y) {
  Number result = 0;
  for (int bit = 8 * sizeof(x) - 1; bit >= 0; bit--)
    if (x >> bit >= y) x -= y << bit, result |= Number(1) << bit;
  return result;
}

template <bool IsSigned, class Number>
Number quotient(Number x, Number y) {
  const bool x_flips = IsSigned && with_sign(x) < 0, y_flips = IsSigned && with_sign(y) < 0;
  const Number size = y ? divide(x_flips ? -x : x, y_flips ? -y : y) : 0;
  return x_flips != y_flips ? -size : size;
}

template <bool IsSigned, class Number>
Number remainder(Number x, Number y) {
  return x - y * quotient<IsSigned>(x, y);
}

struct RamWrite {
  Word at, data, bits;
};

template <size_t Size>
struct Ram {
  Word rows[Size];

  Word read(Word at) const { return at < Size ? rows[at] : 0; }

  // Returns whether it changed a bit.
  __attribute__((noinline)) bool take(RamWrite& write) {
    const Word flips = write.at < Size ? (rows[write.at] ^ write.data) & write.bits : 0;
    if (flips) rows[write.at] ^= flips;
    write.bits = 0;
    return flips;
  }
};

template <size_t Size>
bool update(Word (&now)[Size], const Word (&next)[Size]) {
  if (!memcmp(now, next, sizeof(now))) return false;
  memcpy(now, next, sizeof(now));
  return true;
}

// Runs one cycle on the present inputs. `sample()` sees the outputs as they are just before the rising edge, and must
// not change an input. Returns whether any register or memory changed.
template <class Model, class Sample>
bool cycle(Model& model, Sample sample) {
  model.evaluate();
  sample();
  return model.commit();
}
