// Times one model's training step or forward pass, alone or for scripts/bench.

#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "machine.hpp"
#include "model_cases.hpp"
#include "serve.hpp"

namespace hrtfup::bench {
namespace {

constexpr const char* usage = R"(usage:
  hrtfup_bench CASE RUNS          prints the median time
  hrtfup_bench CASE serve [FILE]  writes the case to FILE for a twin, then answers requests
  hrtfup_bench machine            prints the peak arithmetic and memory speeds
  hrtfup_bench ideal serve        answers requests to time an ideal product
CASE is hrtfformer|aegan|dunet compact|paper train|infer)";

using Backend = backend::Cpu;

void print_median(const Case& one, int runs) {
  require(runs > 0, usage);
  [[maybe_unused]] const Backend::Workspace workspace;
  one.run();
  const float first_result = one.result().front();
  auto seconds = time_runs(one.run, runs);
  std::ranges::sort(seconds);
  std::cout << "median " << 1e3 * seconds[runs / 2] << " ms, least " << 1e3 * seconds.front()
            << " ms, threads " << thread_count() << ", first result " << first_result << '\n';
}

void serve_case(const Case& one, const Path& path) {
  if (!path.empty()) {
    ModelFile file("bench");
    one.store(file);
    file.arrays.write(path);
  }
  [[maybe_unused]] const Backend::Workspace workspace;
  serve(one.run, one.result);
}

void run(const std::vector<std::string>& words) {
  if (words == std::vector<std::string>{"machine"}) {
    answer({{"gflop_per_s", peak_gflop_per_s()},
            {"read_gb_per_s", read_gb_per_s()},
            {"vector_bits", 32 * Lanes::size}});
    return;
  }
  if (words == std::vector<std::string>{"ideal", "serve"}) {
    const IdealProduct product;
    serve([&] { product.run(); }, [] { return IdealProduct::gflop; });
    return;
  }
  const auto is_among = [&](std::size_t at, const std::set<std::string>& choices) {
    return choices.contains(words[at]);
  };
  require(words.size() >= 4 && is_among(0, {"hrtfformer", "aegan", "dunet"}) &&
              is_among(1, {"compact", "paper"}) && is_among(2, {"train", "infer"}),
          usage);
  const Request request{words[0], words[1] == "paper" ? Preset::paper : Preset::compact,
                        words[2] == "train"};
  use_case<Backend>(request, [&](const Case& one) {
    if (words[3] == "serve") {
      serve_case(one, words.size() > 4 ? words[4] : "");
    } else {
      print_median(one, std::stoi(words[3]));
    }
  });
}

}  // namespace
}  // namespace hrtfup::bench

int main(int count, char** arguments) try {
  hrtfup::bench::run({arguments + 1, arguments + count});
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
