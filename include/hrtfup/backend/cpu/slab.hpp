#pragma once

#include <array>
#include <type_traits>

#include <hrtfup/backend/cpu/pack.hpp>

/// The forms that a product takes, and its left operand as they need it packed.
namespace hrtfup::backend::cpu {

/// A product has `results` sums of `terms` products each: result i is Σ left[i + j] · right[j]. The
/// plain form has one of one. Winograd's F(3, 2) and F(2, 3) take four multiplications for six:
///
///     m₀ = (left₀ − left₂) · first right        m₁ = (left₁ + left₂) / 2 · Σ right[j]
///     m₃ = (left₃ − left₁) · last right         m₂ = (left₂ − left₁) / 2 · Σ (−1)ʲ right[j]
///
/// Result i is m₁ + (−1)ⁱ m₂. The first takes m₀ too, and the last m₃.
struct Form {
  Index results = 1;
  Index terms = 1;

  [[nodiscard]] constexpr bool is_plain() const { return results == 1; }
  [[nodiscard]] constexpr Index lefts() const { return results + terms - 1; }

  /// Sixteen registers have no room for m₀ to m₃ at once, so each takes a pass of its own.
  [[nodiscard]] constexpr Index passes() const { return is_plain() || has_32_registers ? 1 : 4; }

  /// A pass's sums fill 24 registers of 32, or 12 of 16.
  [[nodiscard]] constexpr Index tile_rows() const {
    if (!has_32_registers) return 6;
    return is_plain() ? 8 : 3;
  }
  /// Tiles of six would leave much of a short product's last one empty, so there are fours too.
  [[nodiscard]] constexpr Index short_rows() const { return has_32_registers ? tile_rows() : 4; }

  /// How many of the rows that are `left` the next tile takes.
  [[nodiscard]] constexpr Index next_rows(Index left) const {
    if (left <= tile_rows()) return left;
    return left <= 2 * short_rows() ? short_rows() : tile_rows();
  }
  [[nodiscard]] constexpr Index tile_batches() const {
    return is_plain() && has_32_registers ? 3 : 2;
  }
};

/// Models run in float. The few products in double are not worth compiling more kernels for.
template <class T>
inline constexpr bool has_winograd = std::is_same_v<T, float>;

/// The packed rows of the left operand that are at hand. Their pitch is no power of two, which
/// would put them all into one set of the cache. In Winograd's forms a row has four parts: the left
/// factors of m₀ to m₃.
template <class T>
struct Slab {
  static constexpr Index depth = max_packed<T>;
  static constexpr Index part_pitch = depth / 2 + lanes<T>;

  /// Whole tiles, and whole batches too.
  static constexpr Index rows(Form form) {
    if (!form.is_plain()) return 48;
    return has_32_registers ? 64 : 72;
  }
  static constexpr Index pitch(Form form) {
    return form.is_plain() ? depth + lanes<T> : 4 * part_pitch;
  }

  T* row(Form form, Index number) { return &values[number * pitch(form)]; }

  /// Makes the factors from the four left operands, which were packed in their place.
  void form_factors(Index used_rows, Index used_depth) {
    const Batch<T> half(T{0.5});
    for (Index number = 0; number < used_rows; ++number) {
      T* const first = row({2, 3}, number);
      for (T* at = first; at < first + used_depth; at += lanes<T>) {
        const auto left = [&](Index part) {
          return Batch<T>::load_aligned(at + part * part_pitch);
        };
        const std::array factors{left(0) - left(2), (left(1) + left(2)) * half,
                                 (left(2) - left(1)) * half, left(3) - left(1)};
        for_each_index<4>([&](auto part) { factors[part].store_aligned(at + part * part_pitch); });
      }
    }
  }

  alignas(64) std::array<T, rows({2, 3}) * pitch({2, 3})> values{};
};

}  // namespace hrtfup::backend::cpu
