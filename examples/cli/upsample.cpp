#include <memory>
#include <mutex>

#include <hrtfup/baselines.hpp>
#include <hrtfup/io.hpp>
#include <hrtfup/models/upsampler/prior.hpp>

#include "command.hpp"
#include "console.hpp"
#include "delivery.hpp"
#include "engine.hpp"
#include "paths.hpp"

namespace hrtfup::cli {
namespace {

struct UpsampleArguments {
  std::string input;
  Output output;
  std::string grid = "5deg";
  std::string model;
  std::string method = "model";
  std::string uncertainty;
  Delivery delivery;
  std::string backend = "cpu";
  bool mirror = false;
};

/// An input file, and where its result goes.
struct UpsampleJob {
  Path input;
  Output output;
  Output uncertainty;  ///< Its path is empty unless it is wanted.
};

void make_folder(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  require(!error, path, ": a folder in needs a folder out, and this cannot be one (",
          error.message(), ")");
}

std::vector<UpsampleJob> jobs_of(const UpsampleArguments& arguments) {
  const bool force = arguments.output.force;
  if (!std::filesystem::is_directory(arguments.input)) {
    return {{arguments.input, arguments.output, {arguments.uncertainty, force}}};
  }
  const std::vector<Path> files = sofa_files_in(arguments.input);
  make_folder(arguments.output.path);
  if (!arguments.uncertainty.empty()) make_folder(arguments.uncertainty);
  std::vector<UpsampleJob> jobs;
  for (const Path& file : files) {
    const Path table = arguments.uncertainty / file.filename().replace_extension("csv");
    jobs.push_back({file,
                    {(arguments.output.path / file.filename()).string(), force},
                    {arguments.uncertainty.empty() ? "" : table.string(), force}});
  }
  return jobs;
}

Method chosen_method(const UpsampleArguments& arguments, const Path& model_path) {
  if (arguments.method == "model") return load_model(model_path, arguments.backend);
  require(arguments.model.empty(), "give --model or --method, not both");
  require(arguments.backend == "cpu", "the method ", arguments.method, " runs only on the CPU");
  if (arguments.method == "mean") {
    return [mean = upsampler::Prior::read(model_path).mean_listener()](const auto&... given) {
      return Upsampled{upsample_as(mean, given...)};
    };
  }
  return [name = arguments.method](const auto&... given) {
    return Upsampled{upsample_by(name, given...)};
  };
}

std::string uncertainty_table(const Upsampled& dense) {
  require(!dense.uncertainty.empty(),
          "only the default model knows its uncertainty; leave out --uncertainty");
  std::string table = "azimuth,elevation,expected_error_db,interval_90_db,population_only\n";
  for (Index row = 0; row < dense.responses.size(); ++row) {
    const Direction& direction = dense.responses.directions[row];
    const Uncertainty& each = dense.uncertainty[row];
    table += text(direction.azimuth_deg, ',', direction.elevation_deg, ',',
                  fixed(each.expected_error_db, 3), ',', fixed(each.interval_90_db, 3), ',',
                  each.population_only, '\n');
  }
  return table;
}

/// A file that fails stops no other. Each file's messages stay together.
void run_all(const std::vector<UpsampleJob>& jobs,
             const std::function<void(const UpsampleJob&, const Notify&)>& run_job,
             bool side_by_side) {
  std::mutex console;
  Index failures = 0;
  const auto attempt = [&](Index each) {
    std::vector<std::string> notices;
    std::string fault;
    try {
      run_job(jobs[each], [&](const std::string& message) { notices.push_back(message); });
    } catch (const Error& error) {
      fault = error.what();
    }
    const std::scoped_lock lock(console);
    std::ranges::for_each(notices, notice);
    if (fault.empty()) return;
    report_error(fault);
    ++failures;
  };
  if (side_by_side) {
    parallel_jobs(std::ssize(jobs), attempt);
  } else {
    std::ranges::for_each(indices(std::ssize(jobs)), attempt);
  }
  require(failures == 0, failures, " of ", jobs.size(), " files failed; the others were written");
}

void run(const UpsampleArguments& arguments) {
  const Path model_path = find_model(arguments.model.empty() ? "default" : arguments.model);
  const Method method = chosen_method(arguments, model_path);
  const Directions targets = find_directions(arguments.grid, grids());
  const auto run_job = [&](const UpsampleJob& job, const Notify& notify) {
    const std::vector<Path> inputs{job.input, arguments.grid, model_path};
    const bool wants_table = !job.uncertainty.path.empty();
    job.output.check(inputs);
    if (wants_table) {
      job.uncertainty.check(inputs);
      const auto resolved = [](const Output& output) {
        return weakly_canonical(absolute(Path(output.path)));
      };
      require(resolved(job.uncertainty) != resolved(job.output), job.output.path,
              ": -o and --uncertainty need different names");
    }
    HrirSet sparse = read_sofa(job.input, notify);
    if (arguments.mirror) sparse.directions = mirrored(sparse.directions);
    Upsampled dense =
        concerning(job.input.string(), [&] { return method(sparse, targets, notify); });
    const std::string table = wants_table ? uncertainty_table(dense) : "";
    write_sofa(job.output.path, arguments.delivery.apply(std::move(dense.responses), notify));
    if (wants_table) write_text(job.uncertainty.path, table);
    notify(text("wrote ", job.output.path, ": ", targets.size(), " directions"));
  };

  const std::vector<UpsampleJob> jobs = jobs_of(arguments);
  if (jobs.size() == 1) {
    run_job(jobs.front(), notice);
  } else {
    run_all(jobs, run_job, arguments.backend == "cpu");
  }
}

}  // namespace

void add_upsample(CLI::App& app) {
  const auto arguments = std::make_shared<UpsampleArguments>();
  Command command(app, "upsample", "Turn a few measured directions into a dense HRTF");
  command.required("input", arguments->input, "A SOFA file, or a folder of them");
  command.output(arguments->output, "The SOFA file to write, or a folder if the input is one");
  command.option(
      "--grid", arguments->grid,
      "The directions to write: a SOFA file, a CSV list, or one of " + names_of(grids()));
  command.option("--model", arguments->model,
                 "A model file, or a bundled model's name: default, hrtfformer-lap3, dunet-lap3");
  std::vector<std::string> methods = baseline_names();
  methods.insert(methods.begin(), {"model", "mean"});
  command.choice("--method", arguments->method, methods, "A baseline to use in place of a model");
  command.option("--uncertainty", arguments->uncertainty,
                 "Write the error to expect at each direction to this CSV file (or folder)");
  arguments->delivery.add_to(command);
  command.flag("--mirror", arguments->mirror, "The input's azimuths run clockwise");
  command.backend(arguments->backend);
  command.example("hrtfup upsample few.sofa -o dense.sofa");
  command.run([arguments] { run(*arguments); });
}

}  // namespace hrtfup::cli
