#include <iostream>
#include <limits>
#include <memory>
#include <set>

#include <hrtfup/baselines.hpp>
#include <hrtfup/io/database_reader.hpp>
#include <hrtfup/models/layout_frame.hpp>
#include <hrtfup/models/upsampler/prior.hpp>
#include <hrtfup/train/screening.hpp>

#include "benchmark_output.hpp"
#include "command.hpp"
#include "console.hpp"
#include "engine.hpp"
#include "noise_options.hpp"
#include "paths.hpp"

namespace hrtfup::cli {
namespace {

using Names = std::vector<std::string>;

struct BenchmarkArguments {
  Names train;
  Names test;
  Names layouts{"lap3", "lap5", "lap19", "lap100"};
  Names methods;
  Names models;
  Names noises{"none"};
  Names snrs_db;
  std::string reference = "mean";
  std::string backend = "cpu";
  std::optional<Index> seed;
  Output output;
  bool localisation = false;
  bool json = false;
};

std::vector<Path> listener_files(const Names& paths) {
  return sofa_files_among({paths.begin(), paths.end()});
}

std::vector<Condition> conditions_of(const BenchmarkArguments& arguments) {
  std::vector<std::optional<Noise>> noises;
  for (const std::string& kind : arguments.noises) {
    if (kind == "none") {
      noises.emplace_back();
      continue;
    }
    for (const std::string& snr_db : arguments.snrs_db.empty() ? Names{""} : arguments.snrs_db)
      noises.push_back(NoiseOptions{kind, snr_db, {}}.chosen());
  }
  require(arguments.snrs_db.empty() || arguments.noises != Names{"none"},
          "--snr needs --noise white, pink or hum");
  std::vector<Condition> conditions;
  for (const std::string& name : arguments.layouts) {
    const Directions directions = find_directions(name, layouts());
    for (const auto& noise : noises) conditions.push_back({name, directions, noise});
  }
  return conditions;
}

/// Whether a model that was trained for one layout takes the other.
bool layouts_agree(const Directions& first, const Directions& second) {
  const auto covers = [](const Directions& some, const Directions& others) {
    const NeighbourSearch search(some);
    return std::ranges::all_of(others, [&](const Direction& each) {
      return search.nearest(each).angle_deg <= LayoutFrame::tolerance_deg + same_direction_deg;
    });
  };
  return covers(first, second) && covers(second, first);
}

Contender model_contender(const Path& path, const std::string& backend) {
  const Method method = load_model(path, backend);
  const ModelFile file = ModelFile::read(path);
  Contender contender{path.stem().string(),
                      [method](const HrirSet& input, const Directions& targets) {
                        return method(input, targets, {}).responses;
                      }};
  contender.training_fingerprints = TrainingRecord::from(file).fingerprints;
  if (file.arrays.metadata.contains("layout")) {
    contender.suits = [own = LayoutFrame(file).layout()](const Directions& layout) {
      return layouts_agree(own, layout);
    };
  }
  return contender;
}

Contender generic_contender(const std::string& name, const Hrtf& hrtf) {
  return {name,
          [hrtf](const HrirSet& truth, const Directions& targets) {
            return upsample_as(hrtf, truth, targets);
          },
          true};
}

/// Without training listeners, the default model's population.
Contender mean_contender(const std::vector<Listener>& training) {
  if (!training.empty()) {
    return generic_contender("mean",
                             baseline::population_mean(training, training.front().hrtf.directions));
  }
  const Path path = find_model("default");
  Contender contender = generic_contender("mean", upsampler::Prior::read(path).mean_listener());
  contender.training_fingerprints = TrainingRecord::from(ModelFile::read(path)).fingerprints;
  return contender;
}

Contender method_contender(const std::string& name, const std::vector<Listener>& training) {
  if (name == "selection-1" || name == "selection-2") {
    require(!training.empty(), name, " chooses among training listeners; add --train");
    const auto [typical, distinct] = baseline::select_listeners(training);
    const Listener& chosen = training[name == "selection-1" ? typical : distinct];
    notice(name + " is " + chosen.name);
    return generic_contender(name, chosen.hrtf);
  }
  require(std::ranges::count(baseline_names(), name) > 0, "no method is named '", name,
          "'; see 'hrtfup benchmark --help', and give models with --model");
  return {name, [name](const HrirSet& input, const Directions& targets) {
            return upsample_by(name, input, targets);
          }};
}

std::vector<Listener> training_listeners(const Names& paths, const TestPanel& panel) {
  std::vector<Database> databases = read_databases({paths.begin(), paths.end()}, notice);
  for (const Database& database : databases) {
    for (const Listener& each : database.listeners)
      panel.check_unseen("--train (as " + each.name + ")", {each.fingerprint});
  }
  screen(databases, notice);
  std::vector<Listener> all;
  for (Database& database : databases)
    std::ranges::move(database.listeners, std::back_inserter(all));
  require(paths.empty() || !all.empty(), "--train holds no listener to learn from");
  return all;
}

std::vector<Contender> contenders_of(const BenchmarkArguments& arguments, const TestPanel& panel) {
  const std::vector<Listener> training = training_listeners(arguments.train, panel);
  std::vector contenders{mean_contender(training)};
  Names methods = arguments.methods;
  if (methods.empty()) {
    methods = baseline_names();
    if (!training.empty()) methods.insert(methods.begin(), {"selection-1", "selection-2"});
  }
  for (const std::string& name : methods) {
    if (name != "mean") contenders.push_back(method_contender(name, training));
  }
  const bool runs_all = arguments.methods.empty() && arguments.models.empty();
  for (const std::string& model : runs_all ? Names{"default"} : arguments.models)
    contenders.push_back(model_contender(find_model(model), arguments.backend));
  if (arguments.localisation)
    contenders.push_back(
        {"own", [](const HrirSet& truth, const Directions&) { return truth; }, true});

  std::set<std::string> names;
  for (const Contender& each : contenders) {
    require(names.insert(each.name).second, "two methods or models are named '", each.name,
            "'; give each once, and model files different names");
  }
  require(names.contains(arguments.reference), "--reference ", arguments.reference,
          " is not among the methods and models; name a model as its file, without the ending");
  return contenders;
}

void check_output(const BenchmarkArguments& arguments) {
  const Output& output = arguments.output;
  const std::string format = csv::first_word(Path(output.path).extension().string());
  require(format == "csv" || format == "json", output.path, ": the name must end in .csv or .json");
  std::vector<Path> inputs(arguments.layouts.begin(), arguments.layouts.end());
  for (const Names* paths : {&arguments.train, &arguments.test, &arguments.models})
    std::ranges::copy(listener_files(*paths), std::back_inserter(inputs));
  output.check(inputs);
}

void run(const BenchmarkArguments& arguments) {
  const Path output = arguments.output.path;
  if (!output.empty()) check_output(arguments);
  const std::vector<Condition> conditions = conditions_of(arguments);
  const auto seed = static_cast<std::uint64_t>(arguments.seed.value_or(1));
  TestPanel panel(arguments.localisation ? std::optional(LocalisationOptions{.seed = seed})
                                         : std::nullopt);
  BenchmarkOutput results{{}, {}, arguments.reference};
  for (const Path& file : listener_files(arguments.test)) {
    const HrirSet truth = read_sofa(file);
    results.listeners.push_back(file.stem().string());
    concerning(file.string(), [&] { panel.add(file.string(), truth); });
  }
  results.rounds = benchmark(panel, conditions, contenders_of(arguments, panel),
                             {seed, notice, show_progress, arguments.backend == "cpu"});
  notice(text("scored ", results.listeners.size(), " test listeners"));
  std::cout << (arguments.json ? results.json() : results.tables());
  if (output.empty()) return;
  const bool is_csv = csv::first_word(output.extension().string()) == "csv";
  write_text(output, is_csv ? results.csv() : results.json());
}

}  // namespace

void add_benchmark(CLI::App& app) {
  const auto arguments = std::make_shared<BenchmarkArguments>();
  Command command(app, "benchmark", "Compare methods and models on densely measured listeners");
  command.list("--train", arguments->train,
               "Folders or SOFA files that give the selections and the population mean\n(default: "
               "the bundled population's mean)");
  command.required("--test", arguments->test, "Folders or SOFA files of the listeners to score");
  command.list("--layout", arguments->layouts,
               "CSV lists, or any of " + names_of(layouts()) + "\n(default: the four lap layouts)");
  command.list("--method", arguments->methods,
               "Any of nearest, barycentric, sh, supdeq, mca, selection-1, selection-2 and mean\n"
               "(default: all; mean always runs)");
  command.list("--model", arguments->models,
               "Model files or bundled models' names; each runs at the layouts that it "
               "takes\n(default, without --method: the default model)");
  command.list("--noise", arguments->noises, "Any of none, white, pink and hum (default: none)");
  command.list("--snr", arguments->snrs_db, "Signal-to-noise ratios in dB (default: 5)");
  command.flag("--localisation", arguments->localisation, "Also run the localisation model");
  command.option("--reference", arguments->reference, "What paired differences are taken from");
  command.number("--seed", arguments->seed, 0, std::numeric_limits<Index>::max(),
                 "Seeds the noise and the localisation trials (default: 1)");
  command.flag("--json", arguments->json, "Print the summary and every listener's row as JSON");
  command.output(arguments->output, "Also write every listener's row to a .csv or .json file",
                 false);
  command.backend(arguments->backend);
  command.example("hrtfup benchmark --train train/ --test test/ --layout lap3 lap19 -o rows.csv");
  command.run([arguments] { run(*arguments); });
}

}  // namespace hrtfup::cli
