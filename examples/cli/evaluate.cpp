#include <iomanip>
#include <iostream>
#include <limits>
#include <memory>

#include <nlohmann/json.hpp>

#include <hrtfup/eval/localisation.hpp>
#include <hrtfup/eval/metrics.hpp>
#include <hrtfup/io/sofa_reader.hpp>

#include "command.hpp"
#include "console.hpp"
#include "interval.hpp"

namespace hrtfup::cli {
namespace {

struct EvaluateArguments {
  std::string truth;
  std::string estimate;
  std::string band = "20:20000";
  bool localisation = false;
  std::optional<Index> repetitions;
  std::optional<Index> seed;
  bool json = false;
};

struct Evaluation {
  Scores scores;
  std::optional<LocalisationScores> with_estimate = {};
  LocalisationScores with_own = {};
};

Evaluation evaluation_of(const EvaluateArguments& arguments) {
  const auto [low_hz, high_hz] = parse_interval("--band", arguments.band);
  const Band band{low_hz, high_hz};
  require(arguments.localisation || (!arguments.repetitions && !arguments.seed),
          "--repetitions and --seed need --localisation");
  HrirSet truth = read_sofa(arguments.truth, notice);
  HrirSet estimate = read_sofa(arguments.estimate, notice);
  return concerning(arguments.truth + " and " + arguments.estimate, [&]() -> Evaluation {
    const MatchedSets sets = match_sets(std::move(truth), std::move(estimate), notice);
    const Scores scores = evaluate(sets, band);
    if (!arguments.localisation) return {scores};
    LocalisationOptions options;
    options.repetitions = arguments.repetitions.value_or(options.repetitions);
    options.seed = arguments.seed.value_or(1);
    const VirtualListener listener(sets.truth, options);
    return {scores, listener.localise(sets.estimate), listener.own_scores()};
  });
}

void print_json(const Evaluation& evaluation) {
  const Scores& scores = evaluation.scores;
  nlohmann::ordered_json all{{"lsd_db", scores.lsd_db},
                             {"ild_db", scores.ild_db},
                             {"itd_us", scores.itd_us},
                             {"cosine_loss", scores.cosine_loss},
                             {"directions", scores.directions}};
  const auto add = [&](const std::string& prefix, const LocalisationScores& heard) {
    all[prefix + "polar_accuracy_deg"] = heard.polar_accuracy_deg;
    all[prefix + "polar_rms_deg"] = heard.polar_rms_deg;
    all[prefix + "quadrant_errors_percent"] = heard.quadrant_errors_percent;
  };
  if (evaluation.with_estimate) {
    add("", *evaluation.with_estimate);
    add("own_", evaluation.with_own);
  }
  std::cout << all << '\n';
}

void print_text(const Evaluation& evaluation) {
  const Scores& scores = evaluation.scores;
  std::cout << "Mean error over " << scores.directions << " directions\n"
            << "  spectrum (LSD)          " << fixed(scores.lsd_db, 2) << " dB\n"
            << "  level difference (ILD)  " << fixed(scores.ild_db, 2) << " dB\n"
            << "  time difference (ITD)   " << fixed(scores.itd_us, 1) << " µs\n"
            << "  cosine loss             " << fixed(scores.cosine_loss, 4) << '\n';
  if (!evaluation.with_estimate) return;
  const auto line = [&](const char* name, double LocalisationScores::* score, const char* unit) {
    std::cout << name << std::setw(7) << fixed((*evaluation.with_estimate).*score, 1) << unit
              << std::setw(9) << fixed(evaluation.with_own.*score, 1) << unit << '\n';
  };
  std::cout << "Modelled localisation     estimate  own HRTF\n";
  line("  polar accuracy (bias)   ", &LocalisationScores::polar_accuracy_deg, "°");
  line("  local polar RMS error   ", &LocalisationScores::polar_rms_deg, "°");
  line("  quadrant errors         ", &LocalisationScores::quadrant_errors_percent, "%");
}

}  // namespace

void add_evaluate(CLI::App& app) {
  const auto arguments = std::make_shared<EvaluateArguments>();
  Command command(app, "evaluate",
                  "Score an estimate against a measurement, as the LAP challenge does");
  command.required("truth", arguments->truth, "The measured SOFA file");
  command.required("estimate", arguments->estimate, "The SOFA file to score");
  command.option("--band", arguments->band,
                 "The frequencies that LSD and the cosine loss cover, as MIN:MAX in Hz");
  command.flag("--localisation", arguments->localisation,
               "Also model where the listener would hear sounds, with each of the two files");
  command.number("--repetitions", arguments->repetitions, 1, 1000,
                 "Localisation trials per direction (default: 50)");
  command.number("--seed", arguments->seed, 0, std::numeric_limits<Index>::max(),
                 "Seeds the trials (default: 1)");
  command.flag("--json", arguments->json, "Print JSON: lsd_db, ild_db, itd_us and more");
  command.example("hrtfup evaluate full.sofa dense.sofa --localisation");
  command.run(
      [arguments] { (arguments->json ? print_json : print_text)(evaluation_of(*arguments)); });
}

}  // namespace hrtfup::cli
