#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <type_traits>
#include <unordered_set>
#include <utility>
#include <vector>

#include <hrtfup/core/tensor.hpp>

/// Reverse-mode differentiation. An operation computes its result, then calls `record` with a
/// function that passes the result's gradient back into its inputs' `GradientSink`s.
namespace hrtfup {

/// While one lives, its thread records nothing, so intermediate results are freed at once.
class NoGradient {
 public:
  NoGradient() : outer_(std::exchange(flag(), true)) {}
  NoGradient(const NoGradient&) = delete;
  NoGradient& operator=(const NoGradient&) = delete;
  ~NoGradient() { flag() = outer_; }

  static bool active() { return flag(); }

 private:
  static bool& flag() {
    static thread_local bool value = false;
    return value;
  }

  bool outer_;
};

/// Where gradients for one tensor go. It does not keep the tensor's elements alive.
template <class T, class B>
class GradientSink {
 public:
  struct Target {
    Combine combine;
    View<T> view;
  };

  explicit GradientSink(const Tensor<T, B>& tensor)
      : node_(tensor.node()), shape_(tensor.shape()) {}

  /// False if nobody wants this gradient.
  explicit operator bool() const { return node_ && node_->wanted; }

  /// For a kernel that writes each element exactly once; the first needs no zeros to add to.
  [[nodiscard]] Target whole() const {
    const bool first = node_->gradient.empty();
    if (first) node_->gradient = Tensor<T, B>(shape_);
    return {first ? Combine::assign : Combine::add, node_->gradient.reshaped(shape_).view()};
  }

  /// For a kernel that adds to some elements, or to each several times.
  [[nodiscard]] View<T> partial() const {
    if (node_->gradient.empty()) node_->gradient = Tensor<T, B>::zeros(shape_);
    return node_->gradient.reshaped(shape_).view();
  }

  /// Adds f(views…), summed over the axes along which the tensor was broadcast.
  template <class F, class... Views>
  void add(const F& f, const Views&... views) const {
    if (!*this) return;
    const bool reduces = ((broadcast(shape_, Shape(views.extent)).size() > shape_.size()) || ...);
    const Target target = reduces ? Target{Combine::add, partial()} : whole();
    launch<B>(target.combine, f, target.view, views...);
  }

  /// Adds weight · `gradient`, and may keep that tensor itself, which the caller must be done with.
  void take(const Tensor<T, B>& gradient, double weight = 1) const {
    if (*this && weight == 1 && node_->gradient.empty() && gradient.size() == shape_.size()) {
      node_->gradient = gradient;
    } else {
      add(fn::Scaled<>{weight}, gradient.view());
    }
  }

 private:
  std::shared_ptr<typename Tensor<T, B>::Node> node_;
  Shape shape_;
};

namespace detail {

template <class T, class B>
[[gnu::noinline]] void enter(Tensor<T, B>& result, const std::vector<Tensor<T, B>>& inputs,
                             std::function<void(const Tensor<T, B>&)> pass_back) {
  for (const auto& input : inputs) {
    if (!input.node()) continue;
    if (!result.node()) result.track_gradient();
    result.node()->inputs.push_back(input.node());
  }
  if (!result.node()) return;
  result.node()->pass_back = [shape = result.shape(),
                              pass_back = std::move(pass_back)](const Tensor<T, B>& gradient) {
    pass_back(gradient.reshaped(shape));
  };
}

/// Every node that `root` depends on, each after all of its inputs.
template <class Node>
std::vector<std::shared_ptr<Node>> dependency_order(const std::shared_ptr<Node>& root) {
  std::vector<std::shared_ptr<Node>> order;
  std::unordered_set<const Node*> seen{root.get()};
  std::vector<std::pair<std::shared_ptr<Node>, std::size_t>> path{{root, 0}};
  while (!path.empty()) {
    auto& [node, next_input] = path.back();
    if (next_input == node->inputs.size()) {
      order.push_back(std::move(node));
      path.pop_back();
    } else if (const auto input = node->inputs[next_input++]; seen.insert(input.get()).second) {
      path.emplace_back(input, 0);
    }
  }
  return order;
}

}  // namespace detail

/// Enters `result` in the graph if a gradient must reach any of `inputs`. `pass_back` receives
/// the result's gradient, which it may overwrite. It must hold the result, if at all, `detached`.
template <class T, class B, class PassBack>
Tensor<T, B> record(Tensor<T, B> result, const std::vector<Tensor<T, B>>& inputs,
                    PassBack pass_back) {
  if (!NoGradient::active()) detail::enter<T, B>(result, inputs, std::move(pass_back));
  return result;
}

/// Adds d(loss)/d(leaf) to the gradient of each leaf that it `wants`, and calls `finish` with each
/// as soon as no other work needs that leaf. The graph is freed on the way, so it serves once.
template <class T, class B, class Node = typename Tensor<T, B>::Node>
void backward(const Tensor<T, B>& loss,
              const std::type_identity_t<std::function<bool(const Node&)>>& wants = {},
              const std::type_identity_t<std::function<void(const Node&)>>& finish = {}) {
  require(loss.size() == 1, "backward: the loss has shape ", loss.shape(), ", not one value");
  require(loss.node() != nullptr, "backward: the loss depends on no tracked tensor");
  const NoGradient no_gradient;
  auto order = detail::dependency_order(loss.node());
  for (const auto& node : order) {
    node->wanted =
        node->inputs.empty()
            ? node->pass_back || !wants || wants(*node)
            : std::ranges::any_of(node->inputs, [](const auto& in) { return in->wanted; });
  }
  loss.node()->gradient = Tensor<T, B>::full(loss.shape(), 1);
  for (; !order.empty(); order.pop_back()) {
    Node& node = *order.back();
    if (!node.wanted) continue;
    if (node.pass_back) {
      node.pass_back(std::exchange(node.gradient, {}));
      node.inputs.clear();
      node.pass_back = [](const Tensor<T, B>&) { fail("backward: this graph was already used"); };
    } else if (finish) {
      finish(node);
    }
  }
}

}  // namespace hrtfup
