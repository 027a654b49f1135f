#pragma once

#include <algorithm>
#include <initializer_list>
#include <ostream>
#include <span>
#include <vector>

#include <hrtfup/backend/view.hpp>
#include <hrtfup/base/error.hpp>

namespace hrtfup {

/// A tensor's extents, outermost first: at most four, each positive. Operations name axes from
/// the end (−1 is the last), which keeps them valid under any batch axes. Inlined, the checks would
/// be much of every layer's code and compile time.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<Index> extents) : Shape(std::span(extents.begin(), extents.size())) {}
  [[gnu::noinline]] explicit Shape(std::span<const Index> extents)
      : rank_(static_cast<int>(extents.size())) {
    require(rank_ <= backend::max_rank, "shape: ", rank_, " axes; at most 4 are supported");
    std::copy(extents.begin(), extents.end(), axes_.end() - rank_);
    require(*std::min_element(axes_.begin(), axes_.end()) > 0, "shape: ", *this, " is empty");
  }

  /// The position of `axis` in a `backend::View`.
  static int padded(int axis) {
    require(axis < 0 && axis >= -backend::max_rank, "shape: axis ", axis, " is not in -4..-1");
    return backend::max_rank + axis;
  }

  [[nodiscard, gnu::noinline]] Index operator[](int axis) const { return axes_[padded(axis)]; }
  [[nodiscard]] const backend::Axes& axes() const { return axes_; }
  [[nodiscard]] std::vector<Index> extents() const { return {axes_.end() - rank_, axes_.end()}; }
  [[nodiscard]] Index size() const { return axes_[0] * axes_[1] * axes_[2] * axes_[3]; }

  [[nodiscard, gnu::noinline]] Shape with(int axis, Index extent) const {
    require(extent > 0, "shape: axis ", axis, " of ", *this, " cannot have extent ", extent);
    Shape result = *this;
    result.axes_[padded(axis)] = extent;
    result.rank_ = std::max(rank_, -axis);
    return result;
  }

  /// The shape that both stretch to, by NumPy's rule.
  [[gnu::noinline]] friend Shape broadcast(const Shape& a, const Shape& b) {
    Shape result = a.rank_ >= b.rank_ ? a : b;
    for (int axis = 0; axis < backend::max_rank; ++axis) {
      const Index first = a.axes_[axis];
      const Index second = b.axes_[axis];
      require(first == second || first == 1 || second == 1, "broadcast: shapes ", a, " and ", b,
              " do not match");
      result.axes_[axis] = std::max(first, second);
    }
    return result;
  }

  friend bool operator==(const Shape&, const Shape&) = default;

  friend std::ostream& operator<<(std::ostream& stream, const Shape& shape) {
    stream << '[';
    for (int axis = -shape.rank_; axis < 0; ++axis)
      stream << shape[axis] << (axis < -1 ? ", " : "");
    return stream << ']';
  }

 private:
  backend::Axes axes_{1, 1, 1, 1};
  int rank_ = 0;
};

}  // namespace hrtfup
