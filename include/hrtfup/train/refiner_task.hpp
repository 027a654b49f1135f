#pragma once

#include <vector>

#include <hrtfup/core/exponentials.hpp>
#include <hrtfup/models/losses.hpp>
#include <hrtfup/models/upsampler/refiner.hpp>
#include <hrtfup/nn/adam.hpp>
#include <hrtfup/train/loop.hpp>
#include <hrtfup/train/refiner_examples.hpp>

namespace hrtfup::upsampler {

/// The absolute error of the broadband ILD. Rows are left and right ears by turns.
template <class T, class B>
Tensor<T, B> broadband_ild_loss(const Tensor<T, B>& error_db, const Tensor<T, B>& energy_share) {
  const auto energy =
      mean_along(-1, energy_share * elementwise(fn::Decay{-2 * nepers_per_db}, error_db));
  const auto levels = elementwise(fn::Log{}, energy).reshaped({energy.size() / 2, 2});
  return 0.5 / nepers_per_db * mean(slice(levels, -1, 0, 1) - slice(levels, -1, 1, 1), fn::Abs{});
}

template <class T, class B>
class RefinerTask {
 public:
  RefinerTask(const Refiner<T, B>& refiner, const NamedTensors<T, B>& weights,
              std::vector<RefinerExample> training, std::vector<RefinerExample> validation)
      : refiner_(&refiner),
        weights_(weights),
        training_(std::move(training)),
        validation_(std::move(validation)),
        adam_(weights, 0.3) {}

  [[nodiscard]] Index example_count() const { return std::ssize(training_); }
  [[nodiscard]] NamedTensors<T, B> weights() const { return weights_; }
  [[nodiscard]] NamedTensors<T, B> optimiser_state() const { return adam_.state(); }

  double step(const Step& step, Random& /*random*/) {
    std::vector<const RefinerExample*> batch;
    for (const Index example : step.examples) batch.push_back(&training_[example]);
    const auto [error_db, spread_db, log_error] = run(batch);
    // The error's normal log-likelihood trains its forecast, and leaves the estimate alone.
    const auto surprise = (error_db.detached() * compute(fn::Reciprocal{}, spread_db)) *
                          elementwise(fn::Decay{1}, log_error);
    const auto loss =
        mean_rms(error_db) +
        0.3 * broadband_ild_loss(error_db, stack(batch, &RefinerExample::energy_share)) +
        0.3 * weighted_sum(1, mean(log_error), 0.5, mean(surprise, fn::Square{}));
    adam_.schedule(step.number, step.rate);
    adam_.minimise(loss);
    return loss.item();
  }

  [[nodiscard]] double validate() const {
    return mean_score<B>(std::ssize(validation_), [&](Index each) {
      return mean_rms(run({&validation_[each]}).error_db).item();
    });
  }

 private:
  struct Result {
    Tensor<T, B> error_db;
    Tensor<T, B> spread_db;
    Tensor<T, B> log_error;
  };

  template <class Scalar>
  static Tensor<T, B> stack(const std::vector<const RefinerExample*>& batch,
                            Matrix<Scalar> RefinerExample::* member) {
    std::vector<Tensor<T, B>> pieces;
    for (const RefinerExample* example : batch) {
      const MatrixF matrix = convert<float>(example->*member);
      pieces.push_back(Tensor<T, B>::from({matrix.rows(), matrix.cols()}, elements(matrix)));
    }
    return concatenate(pieces, -2);
  }

  [[nodiscard]] Result run(const std::vector<const RefinerExample*>& batch) const {
    const auto values = stack(batch, &RefinerExample::values);
    const auto spread_db = stack(batch, &RefinerExample::spread_db);
    const auto output = (*refiner_)(values.reshaped({values.shape()[-2], patches, features}));
    return {stack(batch, &RefinerExample::error_db) + spread_db * output.correction, spread_db,
            output.log_error};
  }

  const Refiner<T, B>* refiner_;
  NamedTensors<T, B> weights_;
  std::vector<RefinerExample> training_;
  std::vector<RefinerExample> validation_;
  nn::Adam<T, B> adam_;
};

}  // namespace hrtfup::upsampler
