#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <hrtfup/core/tensor.hpp>

namespace hrtfup {

/// A backend whose `record(body)` notes the kernels that `body` launches, without running them, and
/// returns a function that runs them all. It refuses uploads and downloads meanwhile.
template <class B>
concept Records = requires(std::function<void()> body) {
  { B::record(body) } -> std::convertible_to<std::function<void()>>;
};

/// Runs a training step that launches the same kernels every time. A backend that `Records` then
/// replays them from the second step on, which spares the gradient graph's bookkeeping. That runs
/// on one thread, and a GPU finishes most kernels faster than it is told of them.
template <class T, class B>
class RepeatedStep {
 public:
  using Tensors = std::vector<Tensor<T, B>>;

  /// Returns the value of `body(inputs)`, a loss. All else that differs between steps must reach
  /// `body` in tensors that stay where they are. An input may be empty.
  double operator()(const Tensors& inputs,
                    const std::function<Tensor<T, B>(const Tensors&)>& body) {
    if constexpr (Records<B>) {
      if (std::ranges::equal(inputs, inputs_, {}, &Tensor<T, B>::shape, &Tensor<T, B>::shape)) {
        for (std::size_t each = 0; each < inputs.size(); ++each) {
          if (!inputs[each].empty()) inputs_[each].assign(inputs[each]);
        }
        if (!replay_) replay_ = B::record([&] { loss_.assign(body(inputs_)); });
        replay_();
        return loss_.item();
      }
      replay_ = nullptr;
      inputs_.clear();
      for (const auto& input : inputs) inputs_.push_back(input.empty() ? input : input.clone());
      loss_ = Tensor<T, B>(Shape{});
    }
    return body(inputs).item();
  }

 private:
  Tensors inputs_;
  Tensor<T, B> loss_;
  std::function<void()> replay_;
};

}  // namespace hrtfup
