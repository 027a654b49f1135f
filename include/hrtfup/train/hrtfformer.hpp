#pragma once

#include <utility>
#include <vector>

#include <hrtfup/core/repeated_step.hpp>
#include <hrtfup/core/stacked.hpp>
#include <hrtfup/models/hrtfformer.hpp>
#include <hrtfup/models/losses.hpp>
#include <hrtfup/nn/adam.hpp>
#include <hrtfup/train/data_set.hpp>
#include <hrtfup/train/loop.hpp>
#include <hrtfup/train/screening.hpp>

namespace hrtfup {

template <class T, class B>
class HrtfformerTask {
 public:
  struct Batch {
    Tensor<T, B> input;              ///< [batch, input coefficients, 256].
    Tensor<T, B> baseline_error_db;  ///< Without the network, estimate − truth: [batch, grid, 256].
  };

  /// Each training example's frequencies are scaled at random, by up to `max_scaling` either way.
  HrtfformerTask(const HRTFformer<T, B>& model, const DataSet& data, double max_scaling)
      : model_(&model),
        data_(&data),
        max_scaling_(max_scaling),
        neighbour_loss_(model.frame().grid()),
        adam_(model.weights(), model.sizes().skip ? 1 : 0) {}

  [[nodiscard]] Index example_count() const { return std::ssize(data_->training); }
  [[nodiscard]] NamedTensors<T, B> weights() const { return model_->weights(); }
  [[nodiscard]] NamedTensors<T, B> optimiser_state() const { return adam_.state(); }

  double step(const Step& step, Random& random) {
    return learn(draw(step.examples, random), step.number, step.rate);
  }

  /// The host's share of a step.
  [[nodiscard]] Batch draw(std::span<const Index> examples, Random& random) const {
    std::vector<Example> batch;
    for (const Index example : examples) {
      batch.push_back({&data_->training[example], 1 + random.uniform(-max_scaling_, max_scaling_)});
    }
    return batch_of(batch);
  }

  /// The backend's share of step `number`. Returns the loss before the step.
  double learn(const Batch& batch, Index number, double rate) {
    adam_.schedule(number, rate);
    return repeat_({batch.input, batch.baseline_error_db}, [&](const auto& given) {
      auto loss = loss_of(error_db({given[0], given[1]}, Mode::train));
      adam_.minimise(loss);
      return loss;
    });
  }

  [[nodiscard]] double validate() const {
    return mean_score<B>(std::ssize(data_->validation), [&](Index each) {
      return lsd_loss(error_db(batch_of({{&data_->validation[each], 1}}), Mode::infer)).item();
    });
  }

 private:
  struct Example {
    const Hrtf* truth;
    double frequency_scale;
  };

  [[nodiscard]] Tensor<T, B> loss_of(const Tensor<T, B>& error) const {
    switch (model_->sizes().ablation) {
      case Ablation::mse: return mean(error, fn::Square{});
      case Ablation::no_neighbour_loss: return lsd_loss(error) + ild_loss(error);
      default: return hrtfformer_loss(error, neighbour_loss_);
    }
  }

  /// Estimate − truth: [batch, grid, trusted bins of both ears].
  [[nodiscard]] Tensor<T, B> error_db(const Batch& batch, Mode mode) const {
    return trusted_part(model_->forward(batch.input, mode) + batch.baseline_error_db);
  }

  [[nodiscard]] Batch batch_of(const std::vector<Example>& batch) const {
    const LayoutFrame& frame = model_->frame();
    const Index count = std::ssize(batch);

    std::vector<MatrixF> inputs(count);
    std::vector<MatrixF> baseline_errors(count);
    parallel_for(count, [&](Index each) {
      const auto& [listener, scale] = batch[each];
      const Hrtf truth{listener->directions,
                       {scale_frequencies(listener->magnitude_db[left_ear], scale),
                        scale_frequencies(listener->magnitude_db[right_ear], scale)},
                       listener->itd_us};
      const auto deviation =
          frame.deviation(truth.select(frame.rows()), model_axis::trusted_bins(44100));
      inputs[each] = model_->coefficients(deviation.hrtf);
      baseline_errors[each] = model_->baseline_db(deviation);
      for (const int ear : both_ears) {
        baseline_errors[each].middleCols(ear * model_axis::bins, model_axis::bins) -=
            truth.magnitude_db[ear];
      }
    });
    return {stacked<T, B>(inputs), stacked<T, B>(baseline_errors)};
  }

  const HRTFformer<T, B>* model_;
  const DataSet* data_;
  double max_scaling_;
  NeighbourLoss<B> neighbour_loss_;
  nn::Adam<T, B> adam_;
  RepeatedStep<T, B> repeat_;
};

/// Trains HRTFformer to upsample from `layout`. Faulty listeners are named and left out.
template <class T = float, class B = backend::Cpu>
HRTFformer<T, B> train_hrtfformer(std::vector<Database> databases, const Directions& layout,
                                  Preset preset = Preset::compact,
                                  const TrainingOptions& options = {},
                                  Ablation ablation = Ablation::none) {
  screen(databases, options.notify);
  Random random(options.seed);
  const DataSet data = DataSet::split(databases, random);
  TrainingRecord record = record_of(databases);
  databases.clear();
  record.recipe["preset"] = preset_name(preset);
  record.recipe["layout_hash"] = Hash().add(layout).hex();

  record.recipe["ablation"] = ablation;

  HrtfformerSizes sizes = HrtfformerSizes::of(preset, std::ssize(layout));
  sizes.ablation = ablation;
  HRTFformer<T, B> model(sizes, data.training, layout, random);
  tell(options.notify, "training ", trainable_count(model.weights()), " parameters on ",
       data.training.size() / 2, " listeners, and validating on ", data.validation.size() / 2);
  const bool as_published = preset == Preset::paper;
  HrtfformerTask task(model, data, as_published ? 0 : 0.04);
  fit(task,
      as_published ? Schedule{.epochs = 200, .batch_size = 8, .rate = 2e-4, .anneal = false}
                   : Schedule{.epochs = 120, .batch_size = 8, .rate = 2e-3, .anneal = true},
      options, record);
  model.set_record(std::move(record));
  return model;
}

}  // namespace hrtfup
