// Does through the library, in a process that stays up, what scripts/bench asks of Python packages.

#include <hrtfup/baselines.hpp>
#include <hrtfup/eval/localisation.hpp>
#include <hrtfup/io.hpp>

#include "serve.hpp"

namespace hrtfup::bench {
namespace {

/// The words are those of the workers in workers/.
Json work(const std::vector<std::string>& words) {
  require(words.size() >= 4, "this program serves scripts/bench");
  if (words[0] == "classical") {
    write_sofa(words[3], upsample_by("sh", read_sofa(words[1]), read_directions(words[2])));
    return {};
  }
  const MatchedSets sets = match_sets(read_sofa(words[2]), read_sofa(words[3]));
  if (words[1] == "lap") return evaluate(sets).lsd_db;
  const VirtualListener listener(sets.truth, {.repetitions = std::stoi(words.at(4))});
  return listener.localise(sets.estimate).polar_rms_deg;
}

}  // namespace
}  // namespace hrtfup::bench

int main(int count, char** arguments) try {
  hrtfup::Json result;
  hrtfup::bench::serve([&] { result = hrtfup::bench::work({arguments + 1, arguments + count}); },
                       [&] { return result; });
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
