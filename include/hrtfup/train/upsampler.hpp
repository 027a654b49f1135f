#pragma once

#include <utility>
#include <vector>

#include <hrtfup/models/upsampler.hpp>
#include <hrtfup/train/refiner_task.hpp>
#include <hrtfup/train/screening.hpp>

namespace hrtfup {

/// Trains the default model. Each database is one rig. The first is the main one: it gives the
/// grid, and counts most. `examples_per_listener` sets the refiner's share of time and memory.
template <class T = float, class B = backend::Cpu>
Upsampler<T, B> train_upsampler(std::vector<Database> databases,
                                const TrainingOptions& options = {},
                                Index examples_per_listener = 150) {
  using namespace upsampler;
  screen(databases, options.notify);
  require_listeners(databases, fold_count);
  require(std::ssize(databases) <= Prior::max_rigs, databases.size(),
          " databases are past the limit of ", Prior::max_rigs);
  for (const Database& database : databases) {
    require(std::ssize(database.listeners) >= fold_count, database.name, ": ",
            database.listeners.size(),
            " sound listeners are too few for a rig, whose mean goes into the model; the least is ",
            fold_count);
  }
  TrainingRecord record = record_of(databases);
  record.recipe["examples_per_listener"] = examples_per_listener;
  const Population population(std::exchange(databases, {}));

  tell(options.notify, "fitting the prior at ", population.nodes->size(), " directions");
  std::vector<Prior> priors = fit_priors(population);
  Random random(options.seed);
  Upsampler<T, B> model(std::move(priors.back()), random);

  tell(options.notify, "simulating measurements for the refiner to learn from");
  RefinerTask task(
      model.refiner(), model.weights(),
      refiner_examples(population, priors, false, examples_per_listener, options.seed),
      refiner_examples(population, priors, true, (examples_per_listener + 5) / 6, options.seed));
  priors.clear();
  fit(task, {.epochs = 8, .batch_size = 8, .rate = 2e-3, .anneal = true}, options, record);
  model.set_record(std::move(record));
  return model;
}

}  // namespace hrtfup
