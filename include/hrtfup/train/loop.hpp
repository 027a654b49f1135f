#pragma once

#include <chrono>
#include <cmath>
#include <concepts>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include <hrtfup/backend/host_memory.hpp>
#include <hrtfup/base/parallel.hpp>
#include <hrtfup/core/autodiff.hpp>
#include <hrtfup/core/random.hpp>
#include <hrtfup/train/checkpoint.hpp>

/// The one training loop. A task says what a step and a validation are; the loop does the rest.
namespace hrtfup {

/// Reported after every step.
struct Progress {
  Index epoch;
  Index epochs;
  double done;                              ///< From 0 to 1.
  double loss;                              ///< The mean over this epoch so far.
  std::optional<double> validation_lsd_db;  ///< At the end of an epoch.
  double seconds_left;
};

struct TrainingOptions {
  std::optional<Index> epochs = {};  ///< Unset: the model's own default.
  std::uint64_t seed = 1;
  Path checkpoint = {};  ///< Empty: keep none.
  bool resume = false;
  double checkpoint_interval_s = 20;  ///< An epoch that ends sooner after the last writes none.
  Notify notify = {};
  std::function<void(const Progress&)> progress = {};
};

struct Schedule {
  Index epochs;
  Index batch_size;
  double rate;
  bool anneal;  ///< A short rise, then a cosine to zero. Otherwise the rate is constant.

  [[nodiscard]] double rate_at(double done) const {
    if (!anneal) return rate;
    return rate * std::min(1.0, done / 0.03) * (1 + std::cos(std::numbers::pi * done)) / 2;
  }

  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Schedule, epochs, batch_size, rate, anneal)
};

struct Step {
  std::span<const Index> examples;
  Index number;  ///< From 1, over the whole run.
  double rate;
};

/// `step` updates the weights and returns its loss. `validate` returns the LSD on the held-out
/// listeners, through `mean_score`. The task owns its optimisers, so it may have several.
template <class Task>
concept TrainingTask = requires(Task task, Step step, Random random) {
  { task.example_count() } -> std::convertible_to<Index>;
  { task.step(step, random) } -> std::convertible_to<double>;
  { task.validate() } -> std::convertible_to<double>;
  { task.weights() } -> std::convertible_to<decltype(task.optimiser_state())>;
};

/// The mean of `score(example)`. A single example is too small to share well among a processor's
/// threads, so there each takes its own.
template <class B, class Score>
double mean_score(Index examples, const Score& score) {
  std::vector<double> scores(examples);
  const auto run = [&](Chunk chunk) {
    const NoGradient no_gradient;
    for (Index each = chunk.begin; each < chunk.end; ++each) scores[each] = score(each);
  };
  if constexpr (std::derived_from<B, backend::HostMemory>) {
    parallel_chunks(examples, run);
  } else {
    run({0, 0, examples});
  }
  return std::accumulate(scores.begin(), scores.end(), 0.0) / static_cast<double>(examples);
}

namespace detail {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

template <class T, class B>
void copy_weights(const NamedTensors<T, B>& from, NamedTensors<T, B>& to) {
  for (const auto& [name, tensor] : from)
    to.try_emplace(name, tensor.shape()).first->second.assign(tensor);
}

template <class Task, class T, class B>
void run_epochs(Task& task, const Schedule& schedule, const TrainingOptions& options,
                Checkpoint<T, B>& state) {
  [[maybe_unused]] const typename B::Workspace workspace;
  const Index batch_size = std::min(schedule.batch_size, task.example_count());
  const Index batches = task.example_count() / batch_size;
  const auto steps = static_cast<double>(batches * schedule.epochs);
  Standing& standing = state.standing;
  const auto steps_before = static_cast<double>(batches * standing.epoch);
  const Stopwatch since_start;
  Stopwatch since_checkpoint;

  const auto end_epoch = [&] {
    const double score = task.validate();
    ++standing.epoch;
    if (score < standing.best_score) {
      standing.best_score = score;
      standing.best_epoch = standing.epoch;
      copy_weights(state.weights, state.best_weights);
    }
    if (!options.checkpoint.empty() && standing.epoch < schedule.epochs &&
        since_checkpoint.seconds() >= options.checkpoint_interval_s) {
      state.save(options.checkpoint);
      since_checkpoint = {};
    }
    return score;
  };

  for (Index epoch = standing.epoch + 1; epoch <= schedule.epochs; ++epoch) {
    Random random(options.seed, epoch);
    const std::vector<Index> order = random.permutation(task.example_count());
    double total_loss = 0;
    for (Index batch = 0; batch < batches; ++batch) {
      const Index number = (epoch - 1) * batches + batch + 1;
      const auto taken = static_cast<double>(number);
      total_loss += task.step({std::span(order).subspan(batch * batch_size, batch_size), number,
                               schedule.rate_at((taken - 0.5) / steps)},
                              random);
      require(std::isfinite(total_loss), "training diverged in epoch ", epoch,
              "; try another seed");
      const auto score = batch + 1 == batches ? std::optional(end_epoch()) : std::nullopt;
      if (!options.progress) continue;
      options.progress({epoch, schedule.epochs, taken / steps,
                        total_loss / static_cast<double>(batch + 1), score,
                        since_start.seconds() * (steps - taken) / (taken - steps_before)});
    }
  }
}

}  // namespace detail

/// Trains, and leaves the task's model with the weights that validated best. `record` comes in
/// with all else that sets this run apart, and goes out with its settings and outcome added.
template <TrainingTask Task>
void fit(Task& task, Schedule schedule, const TrainingOptions& options, TrainingRecord& record) {
  schedule.epochs = options.epochs.value_or(schedule.epochs);
  require(schedule.epochs >= 0, "the number of epochs cannot be negative");
  record.recipe["schedule"] = schedule;
  record.recipe["seed"] = options.seed;

  Checkpoint state{Hash().add(to_text({record.recipe, record.fingerprints})).hex(),
                   {},
                   task.weights(),
                   decltype(task.optimiser_state())(),
                   task.optimiser_state()};
  detail::copy_weights(state.weights, state.best_weights);
  if (options.resume) {
    state.restore(options.checkpoint);
    tell(options.notify, "resuming after epoch ", state.standing.epoch);
  } else {
    state.standing.best_score = state.standing.untrained_score = task.validate();
  }
  detail::run_epochs(task, schedule, options, state);
  detail::copy_weights(state.best_weights, state.weights);
  record.recipe["validation"] = {{"untrained_lsd_db", state.standing.untrained_score},
                                 {"best_lsd_db", state.standing.best_score},
                                 {"best_epoch", state.standing.best_epoch}};
}

}  // namespace hrtfup
