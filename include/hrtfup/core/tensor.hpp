#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include <hrtfup/backend/concept.hpp>
#include <hrtfup/core/functors.hpp>
#include <hrtfup/core/shape.hpp>

namespace hrtfup {

using backend::Combine;
using backend::Unfolded;
using backend::View;

namespace detail {

template <class T>
[[gnu::noinline]] void broadcast_together(std::span<View<T>> outputs, std::span<View<T>> inputs) {
  backend::Axes extent = outputs.front().extent;
  for (const View<T>& view : inputs) {
    for (int axis = 0; axis < backend::max_rank; ++axis) {
      extent[axis] = std::max(extent[axis], view.extent[axis]);
    }
  }
  for (View<T>& view : outputs) view = view.broadcast(extent);
  for (View<T>& view : inputs) view = view.broadcast(extent);
}

}  // namespace detail

/// Runs a backend's `map` with every view broadcast to their common extent: outputs ∘= f(inputs…).
template <class B, class F, class T, std::size_t Outputs, class... Inputs>
void launch(Combine combine, const F& f, std::array<View<T>, Outputs> outputs,
            const Inputs&... inputs) {
  std::array<View<T>, sizeof...(Inputs)> given{inputs...};
  detail::broadcast_together<T>(outputs, given);
  B::map(combine, f, outputs, given);
}

template <class B, class F, class T, class... Inputs>
void launch(Combine combine, const F& f, const View<T>& out, const Inputs&... inputs) {
  launch<B>(combine, f, std::array{out}, inputs...);
}

/// Runs a backend's `map_rows` along the last axis of dense views, all of one extent.
template <class B, class F, class T, class... Inputs>
void launch_rows(Combine combine, const F& f, const View<T>& out, const Inputs&... inputs) {
  const backend::Axes matrix{1, 1, out.size() / out.extent[3], out.extent[3]};
  B::map_rows(combine, f, View<T>::dense(out.data, matrix),
              std::array{View<T>::dense(inputs.data, matrix)...});
}

/// A dense row-major array in a backend's memory. Copies of a `Tensor` share its elements and its
/// place in the gradient graph; operations return new tensors.
template <class T, class B>
class Tensor {
  static_assert(backend::Backend<B, T>,
                "B must supply the memory and kernels that hrtfup/backend/concept.hpp lists");

 public:
  using Scalar = T;
  using Backend = B;

  /// A tensor's place in the gradient graph. See autodiff.hpp.
  struct Node {
    Tensor gradient;  ///< Empty until something flows here.
    std::vector<std::shared_ptr<Node>> inputs;
    std::function<void(const Tensor&)> pass_back;  ///< Empty for a leaf.
    bool wanted = true;  ///< False while a backward pass has no use for this gradient.
  };

  Tensor() = default;
  // Inlined, the counting of references would be much of every layer's code and compile time.
  [[gnu::noinline]] Tensor(const Tensor&) = default;
  [[gnu::noinline]] Tensor(Tensor&&) noexcept = default;
  [[gnu::noinline]] Tensor& operator=(const Tensor&) = default;
  [[gnu::noinline]] Tensor& operator=(Tensor&&) noexcept = default;
  [[gnu::noinline]] ~Tensor() = default;

  /// Leaves the elements undefined.
  [[gnu::noinline]] explicit Tensor(const Shape& shape)
      : shape_(shape), data_(B::template allocate<T>(shape.size())) {}

  Tensor(const Shape& shape, std::span<const T> values) : Tensor(shape) { assign(values); }

  static Tensor full(const Shape& shape, double value) {
    Tensor result(shape);
    launch<B>(Combine::assign, fn::Fill{value}, result.view(), result.view());
    return result;
  }

  static Tensor zeros(const Shape& shape) { return full(shape, 0); }

  /// From host values of any floating-point type.
  template <class Range>
  static Tensor from(const Shape& shape, const Range& values) {
    if constexpr (std::convertible_to<Range, std::span<const T>>) {
      return {shape, values};
    } else {
      return {shape, std::vector<T>(values.begin(), values.end())};
    }
  }

  [[nodiscard]] bool empty() const { return data_ == nullptr; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] Index size() const { return shape_.size(); }
  [[nodiscard, gnu::noinline]] View<T> view() const {
    return View<T>::dense(data_.get(), shape_.axes());
  }

  /// The same elements under another shape. Gradients flow through.
  [[nodiscard, gnu::noinline]] Tensor reshaped(const Shape& shape) const {
    require(shape.size() == size(), "reshape: ", shape_, " does not fit ", shape);
    Tensor result = *this;
    result.shape_ = shape;
    return result;
  }

  /// All leading axes as one: [rows, last axis].
  [[nodiscard]] Tensor as_rows() const { return reshaped({size() / shape_[-1], shape_[-1]}); }

  /// The same elements, outside the gradient graph.
  [[nodiscard]] Tensor detached() const {
    Tensor result = *this;
    result.node_ = nullptr;
    return result;
  }

  [[nodiscard]] Tensor clone() const {
    Tensor result(shape_);
    result.assign(*this);
    return result;
  }

  /// Overwrites the elements, for every copy of this tensor.
  void assign(std::span<const T> values) {
    require(std::ssize(values) == size(), "assign: ", values.size(), " values for shape ", shape_);
    B::upload(data_.get(), values);
  }

  void assign(const Tensor& source) {
    require(source.shape_ == shape_, "assign: shape ", source.shape_, " is not ", shape_);
    launch<B>(Combine::assign, fn::Identity{}, view(), source.view());
  }

  [[nodiscard]] std::vector<T> to_host() const {
    std::vector<T> values(size());
    B::download(std::span(values), data_.get());
    return values;
  }

  [[nodiscard]] T item() const {
    require(size() == 1, "item: shape ", shape_, " holds more than one value");
    return to_host().front();
  }

  /// Makes this tensor a leaf, in which `backward` collects a gradient.
  Tensor& track_gradient() {
    node_ = std::make_shared<Node>();
    return *this;
  }

  /// The gradient collected so far; an empty tensor if there is none.
  [[nodiscard]] Tensor gradient() const {
    return node_ && !node_->gradient.empty() ? node_->gradient.reshaped(shape_) : Tensor();
  }

  void clear_gradient() {
    if (node_) node_->gradient = {};
  }

  /// Null unless gradients flow to this tensor.
  [[nodiscard]] const std::shared_ptr<Node>& node() const { return node_; }

 private:
  Shape shape_;
  std::shared_ptr<T> data_;
  std::shared_ptr<Node> node_;
};

}  // namespace hrtfup
