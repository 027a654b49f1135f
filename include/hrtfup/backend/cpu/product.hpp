#pragma once

#include <array>
#include <optional>

#include <hrtfup/backend/cpu/tile.hpp>

namespace hrtfup::backend::cpu {

/// c[i] ∘= Σ left[i + j] · right[j], for i and j below `ways`. With one way this is a plain
/// product. With two it is a pair of them, which `Tile` sums in three quarters of the time.
template <class T>
struct Product {
  Combine combine;
  Index ways;
  std::array<Unfolded<T>, 2> c;
  std::array<Unfolded<T>, 3> left;
  std::array<Unfolded<T>, 2> right;

  static Product plain(Combine combine, const Unfolded<T>& c, const Unfolded<T>& a,
                       const Unfolded<T>& b) {
    return {combine, 1, {c}, {a}, {b}};
  }

  [[nodiscard]] Span rows() const { return {0, c[0].rows()}; }
  [[nodiscard]] Span columns() const { return {0, c[0].columns()}; }
  [[nodiscard]] Span depth() const { return {0, right[0].rows()}; }
};

/// Splits c ∘= a·b where `a` holds the windows of a convolution, each of which starts with the
/// second half of the one before. They are its rows, or its columns in the weights' gradient.
template <class T>
class OverlappingWindows {
 public:
  OverlappingWindows(const Unfolded<T>& c, const Unfolded<T>& a, const Unfolded<T>& b)
      : turned_(a.by_columns()),
        windows_(turned_ ? a.transposed() : a),
        by_position_(turned_ ? b : c),
        by_tap_(turned_ ? c : b) {}

  [[nodiscard]] bool can_pair() const {
    const auto& [data, extent, stride] = windows_.view;
    const Axes& step = windows_.bounds.step;
    const bool overlap =
        half() > 0 && stride[1] == half() * stride[2] && step[1] == half() * step[2];
    const bool aligned = extent[1] % 2 == 0 && by_position_.view.extent[1] == extent[1] &&
                         by_tap_.view.extent[0] == taps();
    const bool repays = by_tap_.columns() >= 2 * lanes<T> &&
                        (taps() % 2 == 0 || extent[3] >= Slab<T>::depth / 4);  // a second pass
    return has_32_registers && overlap && aligned && repays;
  }

  /// All taps but an odd last one.
  [[nodiscard]] Product<T> paired(Combine combine) const {
    const auto positions = [](const Unfolded<T>& matrix, Index parity) {
      return matrix.part(1, parity, matrix.view.extent[1] / 2, 2);
    };
    const auto halves = [&](Index parity, Index first_tap) {
      return as_left(positions(windows_, parity).part(2, first_tap, half()));
    };
    const std::array by_position{positions(by_position_, 0), positions(by_position_, 1)};
    const std::array by_tap{by_tap_.part(0, 0, half()), by_tap_.part(0, half(), half())};
    return {combine,
            2,
            turned_ ? by_tap : by_position,
            {halves(0, 0), halves(0, half()), halves(1, half())},
            turned_ ? by_position : by_tap};
  }

  /// What `paired` leaves, to be run after it.
  [[nodiscard]] std::optional<Product<T>> last_tap(Combine combine) const {
    if (taps() % 2 == 0) return std::nullopt;
    const Unfolded<T> left = as_left(windows_.part(2, taps() - 1, 1));
    const Unfolded<T> tap = by_tap_.part(0, taps() - 1, 1);
    return turned_ ? Product<T>::plain(combine, tap, left, by_position_)
                   : Product<T>::plain(Combine::add, by_position_, left, tap);
  }

 private:
  [[nodiscard]] Index taps() const { return windows_.view.extent[2]; }
  [[nodiscard]] Index half() const { return taps() / 2; }

  [[nodiscard]] Unfolded<T> as_left(const Unfolded<T>& windows) const {
    return turned_ ? windows.transposed() : windows;
  }

  bool turned_;
  Unfolded<T> windows_;      ///< [item · position, tap · channel].
  Unfolded<T> by_position_;  ///< [item · position, columns].
  Unfolded<T> by_tap_;       ///< [tap · channel, columns].
};

}  // namespace hrtfup::backend::cpu
