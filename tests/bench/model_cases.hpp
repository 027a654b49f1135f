#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include <hrtfup/sphere/grids.hpp>
#include <hrtfup/train/cascade_task.hpp>
#include <hrtfup/train/hrtfformer.hpp>

#include "support/listeners.hpp"

/// One training step or one forward pass of a real model, on made-up listeners.
namespace hrtfup::bench {

inline constexpr Index batch_size = 8;

/// So small that the loss still falls along its gradient. Further out, rounding decides the loss.
inline double rate_of(Preset preset) { return preset == Preset::paper ? 1e-6 : 1e-4; }

struct Request {
  std::string model;
  Preset preset;
  bool trains;
};

struct Case {
  /// What is timed.
  std::function<void()> run;
  /// The last run's loss, or its output.
  std::function<std::vector<float>()> result;
  /// Stores all that a twin needs to repeat the first run.
  std::function<void(ModelFile&)> store;
};

/// A case refers to its maker's variables, so it lives only for this call.
using UseCase = std::function<void(const Case&)>;

/// Made-up listeners are much alike, and batch norm would magnify their rounding, so each gets
/// peaks and notches of its own.
inline DataSet made_up_data(Random& random) {
  DataSet data;
  for (const Listener& each : test::made_up_database(batch_size, grid("sonicom")).listeners) {
    for (MatrixF& ear : data.training.emplace_back(each.hrtf).magnitude_db) {
      for (float& level_db : elements(ear)) level_db += static_cast<float>(random.uniform(-8, 8));
    }
  }
  return data;
}

/// Moves the weights that start all alike, so that a head of zeros or a gain of 1 hides nothing.
///
/// At random weights, hundreds of layers magnify rounding until no two programs agree. So the
/// residual corrections are made small, and in training the PReLUs less bent. Neither changes the
/// work.
template <class B>
void disturb(NamedTensors<float, B> weights, const Request& request, Random& random) {
  for (auto& [name, tensor] : weights) {
    auto values = tensor.to_host();
    if (std::ranges::adjacent_find(values, std::not_equal_to()) != values.end()) continue;
    const bool corrects = name.ends_with("correct.norm.gain") || name.ends_with("second.norm.gain");
    if (corrects) std::ranges::fill(values, 0.2F);
    if (name.ends_with("slope") && request.trains) std::ranges::fill(values, 0.9F);
    for (float& value : values) value += static_cast<float>(random.uniform(-0.05, 0.05));
    tensor.assign(values);
  }
}

/// Stores those that are not empty, as "given.NAME".
template <class B>
void store_given(NamedTensors<float, B> tensors, ModelFile& file) {
  std::erase_if(tensors, [](const auto& entry) { return entry.second.empty(); });
  store<float>(tensors, "given.", file.arrays);
}

template <class Task>
void use_training(Task& task, const typename Task::Batch& batch, double rate,
                  const std::function<void(ModelFile&)>& store, const UseCase& use) {
  Index number = 0;
  double loss = 0;
  use({[&] { loss = task.learn(batch, ++number, rate); },
       [&] { return std::vector{static_cast<float>(loss)}; },
       [&](ModelFile& file) {
         store(file);
         file.describe("rate", rate);
       }});
}

template <class Forward>
void use_inference(const Forward& forward, const std::function<void(ModelFile&)>& store,
                   const UseCase& use) {
  const NoGradient no_gradient;
  decltype(forward()) output;
  use({[&] { output = forward(); }, [&] { return output.to_host(); }, store});
}

inline MatrixF neighbour_table(const Directions& directions) {
  MatrixF table(std::ssize(directions), 4);
  float* next = table.data();
  for (const auto& four : four_neighbours(directions)) {
    for (const Index row : four) *next++ = static_cast<float>(row);
  }
  return table;
}

template <class B>
void use_hrtfformer(const Request& request, const UseCase& use) {
  Random random(1);
  const DataSet data = made_up_data(random);
  const Directions& measured = layout("lap19");
  const auto sizes = HrtfformerSizes::of(request.preset, std::ssize(measured));
  HRTFformer<float, B> model(sizes, data.training, measured, random);
  disturb(model.weights(), request, random);
  if (!request.trains) model = HRTFformer<float, B>(model.to_file());  // as users load it

  using Task = HrtfformerTask<float, B>;
  const auto batch = Task(model, data, 0).draw(indices(request.trains ? batch_size : 1), random);
  const auto store_case = [&](ModelFile& file) {
    const Directions& directions = model.frame().grid();
    file.describe("sizes", sizes);
    store_weights(model.weights(), "network.", file.arrays);
    store_given<B>({{"input", batch.input}, {"baseline_error", batch.baseline_error_db}}, file);
    file.put("given.to_grid", convert<float>(harmonics(directions, HrtfformerSizes::output_order)));
    file.put("given.neighbours", neighbour_table(directions));
  };
  if (request.trains) {
    Task task(model, data, 0);
    use_training(task, batch, rate_of(request.preset), store_case, use);
  } else {
    use_inference([&] { return model.forward(batch.input, Mode::infer); }, store_case, use);
  }
}

/// The discriminator's weights, without the optimisers' moments that are stored beside them.
template <class B>
NamedTensors<float, B> discriminator_weights(const cascade::Task<float, B>& task) {
  const std::string prefix = "adversary.";
  NamedTensors<float, B> state;
  for (const auto& [name, tensor] : task.optimiser_state()) {
    if (name.starts_with(prefix)) state[name.substr(prefix.size())] = tensor;
  }
  NamedTensors<float, B> weights = state;
  for (const auto& [name, tensor] : state) {
    weights.erase("first." + name);
    weights.erase("second." + name);
  }
  return weights;
}

template <class B>
void use_cascade(cascade::Kind kind, const Request& request, const UseCase& use) {
  Random random(1);
  const DataSet data = made_up_data(random);
  const Directions& measured = layout("lap19");
  const auto sizes = cascade::Sizes::of(request.preset, std::ssize(measured));
  const auto tuning = cascade::Tuning::of(request.preset);
  cascade::Model<float, B> model(kind, sizes, data.training, measured, Noise{}, random);
  disturb(model.weights(), request, random);
  if (!request.trains) model = cascade::Model<float, B>(kind, model.to_file());  // as users load it

  const auto make_task = [&] {
    return cascade::Task<float, B>(model, data, tuning,
                                   cascade::DiscriminatorSizes::of(request.preset), random);
  };
  const auto batch = make_task().draw(indices(request.trains ? batch_size : 1), random);
  const auto store_case = [&](ModelFile& file) {
    const auto put_transform = [&](const char* name, const Directions& directions, Index order) {
      file.put(text("given.from_", name), convert<float>(harmonic_fit(directions, order)));
      file.put(text("given.to_", name), convert<float>(harmonics(directions, order)));
    };
    file.describe("sizes", sizes);
    file.describe("tuning", tuning);
    store_weights(model.weights(), "network.", file.arrays);
    store_given<B>({{"noisy", batch.seen.noisy},
                    {"filtered", batch.seen.filtered},
                    {"at_layout", batch.at_layout},
                    {"on_grid", batch.on_grid},
                    {"skip", model.networks().skip_by_channel()}},
                   file);
    put_transform("layout", model.frame().layout().layout(), sizes.input_order);
    put_transform("grid", model.frame().layout().grid(), cascade::output_order);
  };
  if (request.trains) {
    auto task = make_task();
    const auto store_with_discriminator = [&](ModelFile& file) {
      store_case(file);
      store<float>(discriminator_weights(task), "discriminator.", file.arrays);
    };
    use_training(task, batch, rate_of(request.preset), store_with_discriminator, use);
  } else {
    use_inference([&] { return model.networks()(batch.seen, Mode::infer).spectra; }, store_case,
                  use);
  }
}

template <class B>
void use_case(const Request& request, const UseCase& use) {
  if (request.model == "hrtfformer") {
    use_hrtfformer<B>(request, use);
  } else {
    use_cascade<B>(request.model == "aegan" ? cascade::aegan : cascade::dunet, request, use);
  }
}

}  // namespace hrtfup::bench
