#include <cmath>
#include <csignal>
#include <iostream>

#include <CLI/CLI.hpp>

#include <hrtfup/base/parallel.hpp>
#include <hrtfup/base/version.hpp>

#include "command.hpp"
#include "console.hpp"
#include "paths.hpp"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace hrtfup::cli {

Command::Command(CLI::App& parent, const std::string& name, const std::string& summary)
    : app_(parent.add_subcommand(name, summary)) {
  app_->add_option_function<int>("--threads", set_thread_count,
                                 "Threads to use (default: all cores)")
      ->check(CLI::Range(1, 1024).description(""))
      ->group("Common options");
  app_->add_flag_callback("-q,--quiet", silence, "Print only results and errors")
      ->group("Common options");
}

void Command::required(const std::string& name, std::string& value, const std::string& help) {
  app_->add_option(name, value, help)->required();
}

void Command::required(const std::string& name, std::vector<std::string>& values,
                       const std::string& help) {
  app_->add_option(name, values, help)->required();
}

void Command::option(const std::string& name, std::string& value, const std::string& help) {
  app_->add_option(name, value, help)->capture_default_str();
}

void Command::list(const std::string& name, std::vector<std::string>& values,
                   const std::string& help) {
  app_->add_option(name, values, help);
}

void Command::choice(const std::string& name, std::string& value,
                     const std::vector<std::string>& choices, const std::string& help) {
  app_->add_option(name, value, help)
      ->check(CLI::IsMember(choices))
      ->required(value.empty())
      ->capture_default_str();
}

void Command::number(const std::string& name, std::optional<Index>& value, Index least, Index most,
                     const std::string& help) {
  app_->add_option_function<Index>(
          name, [&value](Index given) { value = given; }, help)
      ->check(CLI::Range(least, most).description(""))
      ->required(!name.starts_with('-'));
}

void Command::real(const std::string& name, double& value, double least, double most,
                   const std::string& help) {
  const auto set = [=, &value](double given) {
    if (std::isnan(given) || given < least || given > most)  // CLI::Range lets NaN through
      throw CLI::ValidationError(name, text(given, " is not from ", least, " to ", most));
    value = given;
  };
  app_->add_option_function<double>(name, set, help)->default_str(text(value));
}

void Command::flag(const std::string& name, bool& value, const std::string& help) {
  app_->add_flag(name, value, help);
}

void Command::output(Output& output, const std::string& help, bool is_required) {
  app_->add_option("-o,--output", output.path, help)->required(is_required);
  app_->add_flag("--force", output.force, "Replace an existing file (never an input)");
}

void Command::backend(std::string& name) {
  app_->add_option("--backend", name, "Where the model runs (default: cpu)")
      ->check(CLI::IsMember({"cpu", "cuda", "cuda-tf32"}))
      ->group("Common options");
}

void Command::example(const std::string& lines) { app_->footer("Example:\n  " + lines); }

void Command::run(std::function<void()> action) { app_->callback(std::move(action)); }

namespace {

int dispatch(int count, char** arguments) {
  CLI::App app("Turns a few measured directions of an HRTF into a dense SOFA file.", "hrtfup");
  app.set_version_flag("--version", version);
  app.require_subcommand(0, 1);
  for (const auto add : {add_upsample, add_sparsify, add_evaluate, add_train, add_info, add_plan,
                         add_sweep, add_import, add_export, add_render, add_benchmark, add_report})
    add(app);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return 2;
  }
  require(std::cout.flush().good(), "the results could not be written to standard output");
  return 0;
}

}  // namespace
}  // namespace hrtfup::cli

int main(int count, char** arguments) {
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then fails a write, which is reported
#ifdef __GLIBC__
  // Freed memory stays for reuse, since fresh pages cost more than most of the work that fills
  // them.
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
#endif
  try {
    return hrtfup::cli::dispatch(count, arguments);
  } catch (const std::bad_alloc&) {
    hrtfup::cli::report_error("out of memory; use fewer directions, listeners or threads");
  } catch (const std::exception& error) {
    hrtfup::cli::report_error(error.what());
  }
  return 1;
}
