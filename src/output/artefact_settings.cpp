#include "output/artefact_settings.h"

#include <fmt/core.h>
#include <random>

#include <filesystem>

#include "base/text.h"
#include "capture/filter.h"

namespace hornbill {
namespace {

// There is one writer, which counts as the first thread.
std::string fill_in_thread(std::string name) {
    for (const std::string_view mark : {"%n", "%i"})
        for (std::size_t at = 0; (at = name.find(mark)) != std::string::npos;)
            name.replace(at, mark.size(), "1");
    return name;
}

}  // namespace

void add_forced_needs(FileNeeds& needs, const Setting& options) {
    needs.type = needs.type || options["force-magic"].boolean(false);
    needs.digests.md5 = needs.digests.md5 || options["force-md5"].boolean(false);
    for (const std::string& written : options["force-hash"].texts()) {
        const std::string name = lowercase(written);
        if (name != "md5" && name != "sha1" && name != "sha256")
            options["force-hash"].refuse("expected md5, sha1 or sha256");
        (name == "md5"    ? needs.digests.md5
         : name == "sha1" ? needs.digests.sha1
                          : needs.digests.sha256) = true;
    }
}

FileStoreOptions::FileStoreOptions(const Setting& section, const std::string& log_directory,
                                   std::uint64_t usual_depth)
    : directory{std::filesystem::path{log_directory} / section["dir"].text("filestore")},
      // A process ID would not do: in a container, a killed run has left its files under the same
      // one.
      spool_prefix{fmt::format("{}/tmp/file.{:08x}.", directory, std::random_device{}())},
      stream_depth{usual_depth},
      stores_all{section["force-filestore"].boolean(false)},
      writes_records{section["write-fileinfo"].boolean(false)} {
    if (section["version"].integer(0) != 2)
        section["version"].refuse("only version 2 of the file store exists");
    const Setting depth = section["stream-depth"];
    if (!depth.has_value() || depth.text() == "no") return;
    if (depth.size(0) == 0 || (usual_depth != 0 && depth.size(0) > usual_depth))
        stream_depth = depth.size(0);
}

PacketLogOptions::PacketLogOptions(const Setting& section, const std::string& log_directory)
    : filter{section["bpf-filter"].text()},
      size_limit{section["limit"].size(100)},
      most_files{section["max-files"].integer(0)},
      condition{section["conditional"].choice(
          Condition::all,
          {{"all", Condition::all}, {"alerts", Condition::alerts}, {"tag", Condition::tag}})},
      lz4{section["compression"].choice(false, {{"none", false}, {"lz4", true}})},
      names_have_microseconds{section["ts-format"].choice(false, {{"sec", false}, {"usec", true}})},
      stops_at_depth{section["use-stream-depth"].boolean(false)},
      stops_at_pass{section["honor-pass-rules"].boolean(false)} {
    // As in Suricata, a small number counts mebibytes.
    if (size_limit < 4096) size_limit <<= 20U;
    if (size_limit == 0) section["limit"].refuse("it must not be 0");
    if (!filter.empty()) const PacketFilter check{filter};

    std::string name = section["filename"].text("pcaplog");
    if (section["mode"].choice(false, {{"normal", false}, {"multi", true}}))
        name = fill_in_thread(name.find('%') == std::string::npos ? name + ".%n" : name);
    const std::size_t time = name.find("%t");
    suffix = (time == std::string::npos ? "" : name.substr(time + 2)) + (lz4 ? ".lz4" : "");
    prefix = std::filesystem::path{log_directory} / section["dir"].text() /
             (time == std::string::npos ? name + '.' : name.substr(0, time));
}

}  // namespace hornbill
