#pragma once

#include <chrono>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

#include <hrtfup/base/json.hpp>
#include <hrtfup/base/parallel.hpp>

#ifdef __GLIBC__
#include <malloc.h>
#endif

/// A worker's end of the requests that harness/sides.py makes.
namespace hrtfup::bench {

inline std::vector<double> time_runs(const std::function<void()>& run, int runs) {
  std::vector<double> seconds(runs);
  for (double& each : seconds) {
    const auto start = std::chrono::steady_clock::now();
    run();
    each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return seconds;
}

inline void answer(const Json& reply) { std::cout << reply.dump() << '\n' << std::flush; }

inline void serve(const std::function<void()>& run, const std::function<Json()>& result) {
#ifdef __GLIBC__
  malloc_trim(0);  // what the set-up freed must not count as in use
#endif
  answer("ready");
  for (std::string line; std::getline(std::cin, line);) {
    const Json request = Json::parse(line);
    if (request == "result") {
      answer(result());
    } else {
      set_thread_count(request.at("threads"));
      answer(time_runs(run, request.at("runs")));
    }
  }
}

}  // namespace hrtfup::bench
