#pragma once

#include <hrtfup/models/aegan_network.hpp>
#include <hrtfup/models/cascade_losses.hpp>
#include <hrtfup/nn/adam.hpp>

namespace hrtfup::cascade {

/// A discriminator and its optimiser. Coefficients are [batch, tokens, channels].
template <class T, class B>
class Adversary {
 public:
  Adversary(Index tokens, Index channel_count, const DiscriminatorSizes& sizes, Random& random)
      : discriminator_(Scope(weights_, random), tokens, channel_count, sizes), adam_(weights_) {}

  /// Says which step comes next, and at what rate.
  void schedule(Index number, double rate) { adam_.schedule(number, rate); }

  /// Takes that step towards telling the two apart, and returns its loss before the step. Guessing
  /// scores 2 ln 2.
  Tensor<T, B> learn(const Tensor<T, B>& measured, const Tensor<T, B>& generated) {
    auto loss = loss_if_measured(discriminator_(measured.detached(), Mode::train)) +
                loss_if_generated(discriminator_(generated.detached(), Mode::train));
    adam_.minimise(loss);
    return loss;
  }

  /// The generator's adversarial loss.
  [[nodiscard]] Tensor<T, B> objection(const Tensor<T, B>& generated) const {
    return loss_if_measured(discriminator_(generated, Mode::train));
  }

  /// Adds its weights and moments to what a checkpoint keeps.
  void add_state_to(NamedTensors<T, B>& state) const {
    for (const auto& part : {weights_, adam_.state()}) {
      for (const auto& [name, tensor] : part) state["adversary." + name] = tensor;
    }
  }

 private:
  NamedTensors<T, B> weights_;
  Discriminator<T, B> discriminator_;
  nn::Adam<T, B> adam_;
};

}  // namespace hrtfup::cascade
