#pragma once

#include <array>
#include <cmath>
#include <map>
#include <string>
#include <utility>

#include <hrtfup/core/autodiff.hpp>
#include <hrtfup/nn/parameters.hpp>

namespace hrtfup {

namespace fn {

/// A parameter and its two moments after one step. `kept` is 1 − rate · weight decay, and `step` is
/// the rate over the first moment's bias.
struct AdamUpdate {
  static constexpr double first_decay = 0.9;
  static constexpr double second_decay = 0.999;

  template <class V>
  HRTFUP_ELEMENT std::array<V, 3> operator()(V value, V first, V second, V gradient, V kept, V step,
                                             V second_correction) const {
    first = WeightedSum{first_decay, 1 - first_decay}(first, gradient);
    second = WeightedSum{second_decay, 1 - second_decay}(second, gradient * gradient);
    const V scale = sqrt(second * second_correction) + constant<V>(1e-8);
    return {kept * value - step * first / scale, first, second};
  }
};

}  // namespace fn

namespace nn {

/// Adam with its usual constants and, if asked, decoupled weight decay.
template <class T, class B>
class Adam {
 public:
  explicit Adam(const NamedTensors<T, B>& tensors, double weight_decay = 0)
      : weight_decay_(weight_decay) {
    for (const auto& [name, tensor] : tensors) {
      if (!tensor.node()) continue;
      const auto zeros = Tensor<T, B>::zeros(tensor.shape());
      slots_[tensor.node().get()] = {name, tensor, zeros, zeros.clone()};
    }
  }

  /// Says which step (from 1) comes next, and at what rate. That goes into the backend's memory, so
  /// that a `minimise` which the backend replays follows it too.
  void schedule(Index number, double rate) {
    using Update = fn::AdamUpdate;
    settings_.assign(std::array{static_cast<T>(1 - rate * weight_decay_),
                                static_cast<T>(rate / (1 - std::pow(Update::first_decay, number))),
                                static_cast<T>(1 / (1 - std::pow(Update::second_decay, number)))});
  }

  /// Takes that step down `loss`. Each parameter moves as soon as its gradient is whole, so the
  /// gradient is still in the cache, and its memory serves the next. No other leaf gets one.
  void minimise(const Tensor<T, B>& loss) {
    backward(
        loss, [&](const Node& leaf) { return slots_.contains(&leaf); },
        [&](const Node& leaf) { update(slots_.at(&leaf)); });
  }

  /// The moments, which a checkpoint must keep.
  [[nodiscard]] NamedTensors<T, B> state() const {
    NamedTensors<T, B> moments;
    for (const auto& [node, slot] : slots_) {
      moments["first." + slot.name] = slot.first;
      moments["second." + slot.name] = slot.second;
    }
    return moments;
  }

 private:
  using Node = typename Tensor<T, B>::Node;

  struct Slot {
    std::string name;
    Tensor<T, B> parameter;
    Tensor<T, B> first;
    Tensor<T, B> second;
  };

  void update(Slot& slot) const {
    const std::array own{slot.parameter.view(), slot.first.view(), slot.second.view()};
    const auto setting = [&](Index which) { return settings_.view().sliced(3, which, 1); };
    launch<B>(Combine::assign, fn::AdamUpdate{}, own, own[0], own[1], own[2],
              slot.parameter.gradient().view(), setting(0), setting(1), setting(2));
    slot.parameter.clear_gradient();
  }

  double weight_decay_;
  Tensor<T, B> settings_ = Tensor<T, B>::zeros({3});  ///< The last arguments of `AdamUpdate`.
  std::map<const Node*, Slot> slots_;
};

}  // namespace nn
}  // namespace hrtfup
