#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <memory>

#include <utf8proc.h>

#include <hrtfup/io/import.hpp>
#include <hrtfup/io/sofa_writer.hpp>

#include "command.hpp"
#include "console.hpp"
#include "paths.hpp"

namespace hrtfup::cli {
namespace {

struct ImportArguments {
  std::string manifest;
  Output output;
  std::string sweep;
  std::string reference;
  std::string listener;
  double window_ms = 1e3 * Gate::usual_s;
  double distance_m = 1;
  bool swap_channels = false;
  bool mirror = false;
};

void print_takes(const Manifest& manifest, const Imported& imported) {
  const auto column = [](const auto& cell) { return text(std::setw(11), cell); };
  std::cout << column("azimuth") << column("elevation") << column("SNR left") << column("SNR right")
            << "  file\n";
  for (std::size_t row = 0; row < manifest.size(); ++row) {
    const auto& [file, direction] = manifest[row];
    std::cout << column(direction.azimuth_deg) << column(direction.elevation_deg);
    for (const double snr_db : imported.snr_db[row])
      std::cout << column(snr_db < Gate::noiseless_db ? fixed(snr_db, 0) + " dB" : "-");
    std::cout << "  " << printable(file.string()) << '\n';
  }
}

/// Keyboards type é as one character, and macOS names files with an e and an accent.
Path as_spelt_on_disk(const Path& folder, const Path& file) {
  const Path name = file.lexically_proximate(folder);
  std::error_code ignored;
  for (const auto respell : {utf8proc_NFC, utf8proc_NFD}) {
    const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> spelt(
        respell(reinterpret_cast<const utf8proc_uint8_t*>(name.c_str())), std::free);
    if (!spelt || exists(file, ignored)) break;
    Path other = folder / reinterpret_cast<const char*>(spelt.get());
    if (exists(other, ignored)) return other;
  }
  return file;
}

void run(const ImportArguments& arguments) {
  Manifest manifest = read_manifest(arguments.manifest);
  std::vector<Path> inputs{arguments.manifest, arguments.sweep, arguments.reference};
  for (ListedTake& take : manifest) {
    take.file = as_spelt_on_disk(Path(arguments.manifest).parent_path(), take.file);
    inputs.push_back(take.file);
    if (arguments.mirror) take.direction = take.direction.mirrored();
  }
  arguments.output.check(inputs);

  const ImportOptions options{arguments.sweep, arguments.reference, arguments.window_ms / 1e3,
                              arguments.swap_channels};
  Imported imported = import_takes(manifest, options, notice);
  imported.responses.radius_m = arguments.distance_m;
  imported.responses.about.listener = arguments.listener;
  write_sofa(arguments.output.path, imported.responses);

  print_takes(manifest, imported);
  if (arguments.reference.empty()) {
    notice(
        "without --reference, the loudspeaker's and microphones' colouring stays in; "
        "'upsample --diffuse-field' removes it");
  }
  notice(text("wrote ", arguments.output.path, ": ", describe(imported.responses.directions)));
}

}  // namespace

void add_import(CLI::App& app) {
  const auto arguments = std::make_shared<ImportArguments>();
  Command command(app, "import", "Turn recordings made in an ordinary room into a SOFA file");
  command.required("manifest", arguments->manifest,
                   "A CSV list with the columns file,azimuth,elevation (degrees; 90 is left).\n"
                   "The files are stereo, left ear first; their paths start at the list's folder");
  command.output(arguments->output, "The SOFA file to write");
  command.option("--sweep", arguments->sweep,
                 "The sweep that was played. Leave it out if the files are impulse responses");
  command.option("--reference", arguments->reference,
                 "A take of the microphones in place of the head, to divide out");
  command.real("--window", arguments->window_ms, 2, 20,
               "Milliseconds from the direct sound to the first reflection");
  command.real("--distance", arguments->distance_m, 0.1, 20,
               "Metres from the head to the loudspeaker, to note in the file");
  command.option("--listener", arguments->listener, "A name to note in the file");
  command.flag("--swap-channels", arguments->swap_channels, "The first channel is the right ear");
  command.flag("--mirror", arguments->mirror, "The list's azimuths run clockwise");
  command.example("hrtfup import takes.csv -o few.sofa --sweep sweep.wav --reference ref.wav");
  command.run([arguments] { run(*arguments); });
}

}  // namespace hrtfup::cli
