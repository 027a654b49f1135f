#pragma once

#include <optional>
#include <vector>

#include <hrtfup/core/repeated_step.hpp>
#include <hrtfup/models/cascade.hpp>
#include <hrtfup/train/adversary.hpp>
#include <hrtfup/train/data_set.hpp>
#include <hrtfup/train/loop.hpp>

namespace hrtfup::cascade {

/// What a step does. The first five weigh the loss's terms.
struct Tuning {
  double denoising;
  double lsd;
  double ild;
  double cosine;
  double adversarial;
  double discriminator_rate;  ///< As a share of the generator's.
  double weight_decay;
  double max_scaling;  ///< Each example's frequencies are scaled by up to this, either way.

  static Tuning of(Preset preset) {
    if (preset == Preset::paper) {
      return {.denoising = 1,
              .lsd = 0.0135,
              .ild = 0.0148,
              .cosine = 1,
              .adversarial = 1,
              .discriminator_rate = 0.15,
              .weight_decay = 0,
              .max_scaling = 0};
    }
    return {.denoising = 1,
            .lsd = 1,
            .ild = 0.2,
            .cosine = 0.1,
            .adversarial = 0.003,
            .discriminator_rate = 0.15,
            .weight_decay = 1.5,
            .max_scaling = 0.03};
  }

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Tuning, denoising, lsd, ild, cosine, adversarial,
                                 discriminator_rate, weight_decay, max_scaling)
};

/// Trains a cascade on fresh noise at each step. One loss and one optimiser serve the U-Net and the
/// generator, so the U-Net also learns what helps the upsampling.
template <class T, class B>
class Task {
 public:
  /// What the networks get, and the clean spectra that they should give.
  struct Batch {
    Input<T, B> seen;
    Tensor<T, B> at_layout;
    Tensor<T, B> on_grid;
  };

  Task(const Model<T, B>& model, const DataSet& data, const Tuning& tuning,
       const DiscriminatorSizes& discriminator, Random& random)
      : model_(&model),
        data_(&data),
        tuning_(tuning),
        adam_(model.weights(), tuning.weight_decay),
        validation_seed_(random.below(max_seed)) {
    if (!model.kind().upsamples) return;
    adversary_.emplace(harmonic_count(output_order), channels, discriminator, random);
  }

  [[nodiscard]] Index example_count() const { return std::ssize(data_->training); }
  [[nodiscard]] NamedTensors<T, B> weights() const { return model_->weights(); }

  [[nodiscard]] NamedTensors<T, B> optimiser_state() const {
    NamedTensors<T, B> state = adam_.state();
    if (adversary_) adversary_->add_state_to(state);
    return state;
  }

  double step(const Step& step, Random& random) {
    return learn(draw(step.examples, random), step.number, step.rate);
  }

  /// The host's share of a step.
  [[nodiscard]] Batch draw(std::span<const Index> examples, Random& random) const {
    return draw_from(data_->training, examples, tuning_.max_scaling, random.below(max_seed));
  }

  /// The backend's share of step `number`. Returns the generator's loss before the step.
  double learn(const Batch& batch, Index number, double rate) {
    adam_.schedule(number, rate);
    if (adversary_) adversary_->schedule(number, tuning_.discriminator_rate * rate);
    return repeat_(
        {batch.seen.noisy, batch.seen.filtered, batch.at_layout, batch.on_grid},
        [&](const auto& given) { return descend({{given[0], given[1]}, given[2], given[3]}); });
  }

  /// With the same noise every time, so that epochs can be compared.
  [[nodiscard]] double validate() const {
    Random random(validation_seed_);
    std::vector<Index> seeds(data_->validation.size());
    for (Index& seed : seeds) seed = random.below(max_seed);
    return mean_score<B>(std::ssize(seeds), [&](Index example) {
      const Batch batch = draw_from(data_->validation, {&example, 1}, 0, seeds[example]);
      return lsd_loss(model_->networks()(batch.seen, Mode::infer).spectra - batch.on_grid).item();
    });
  }

 private:
  static constexpr Index max_seed = Index{1} << 53;

  Tensor<T, B> descend(const Batch& batch) {
    const Networks<T, B>& networks = model_->networks();
    const auto output = networks(batch.seen, Mode::train);
    auto loss = Tensor<T, B>::zeros({});
    const auto add = [&](double weight, const Tensor<T, B>& term) {
      loss = weighted_sum(1, loss, weight, term);
    };
    if (model_->kind().denoises) {
      add(tuning_.denoising,
          denoising_loss(output.sparse, networks.sparse().coefficients(batch.at_layout)));
    }
    if (adversary_) {
      const auto measured = networks.dense().coefficients(batch.on_grid);
      adversary_->learn(measured, output.dense);
      const auto error = output.spectra - batch.on_grid;
      add(tuning_.lsd, lsd_loss(error));
      add(tuning_.ild, ild_loss(error));
      add(tuning_.cosine, channel_cosine_loss(output.dense, measured));
      add(tuning_.adversarial, adversary_->objection(output.dense));
    }
    adam_.minimise(loss);
    return loss;
  }

  [[nodiscard]] Batch draw_from(const std::vector<Hrtf>& listeners, std::span<const Index> examples,
                                double max_scaling, Index seed) const {
    const Frame& frame = model_->frame();
    std::vector<Observation> seen(examples.size());
    std::vector<MatrixF> at_layout(examples.size());
    std::vector<MatrixF> on_grid(examples.size());
    parallel_for(std::ssize(examples), [&](Index each) {
      Random own(seed, each);
      Hrtf truth = listeners[examples[each]];
      const double factor = 1 + own.uniform(-max_scaling, max_scaling);
      for (MatrixF& ear : truth.magnitude_db) {  // the rig's bins stay out of the listener's
        ear.middleCols(0, bins) = scale_frequencies(ear.middleCols(0, bins), factor);
      }
      seen[each] = frame.observe(
          measured_in_noise(truth.select(frame.layout().rows()), model_->noise(), own), bins);
      on_grid[each] = channels_of(truth) - frame.origin_db(seen[each].level_db);
      at_layout[each] = pick_rows(on_grid[each], frame.layout().rows());
    });
    return {Input<T, B>::of(seen), stacked<T, B>(at_layout), stacked<T, B>(on_grid)};
  }

  const Model<T, B>* model_;
  const DataSet* data_;
  Tuning tuning_;
  nn::Adam<T, B> adam_;
  Index validation_seed_;
  std::optional<Adversary<T, B>> adversary_;
  RepeatedStep<T, B> repeat_;
};

}  // namespace hrtfup::cascade
