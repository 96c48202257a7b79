// Where a hunt keeps what. The files that are there say how far it has come.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/descriptor.h"

namespace hornbill::hunt {

// One command's worth of work. Those of a kind can run at once, and the kinds come in this order.
struct Step {
    enum class Kind : std::uint8_t { survey, plan, slice, seam, captures, merge };

    // Throws an Error unless it is a name.
    static Step named(std::string_view name);
    static std::string_view name_of(Kind kind);
    // "slice-3"
    std::string name() const;

    Kind kind;
    std::size_t index = 0;
};

// Slices and seams run again until all that they were told of the state across flows was true.
struct Round {
    static auto fields(auto& self) { return std::tie(self.number, self.of_task, self.why_serial); }

    std::uint32_t number = 0;
    std::vector<std::uint32_t> of_task;  // in which it last had to run; slices, and then seams
    std::string why_serial;              // if not empty, the merge inspects everything by itself
};

struct Folder {
    std::string own(std::string_view name = {}) const;
    // It goes when the hunt is finished.
    std::string work(std::string_view name = {}) const;
    std::string of(const Step& step, std::string_view kind) const;
    std::string of(const Step& step, std::uint32_t round, std::string_view kind) const;

    std::string manifest() const { return own("manifest"); }
    std::string plan() const { return own("plan"); }
    // It is there once the logs are whole.
    std::string outcome() const { return own("outcome"); }
    std::string round() const { return work("round"); }
    bool has_hunt() const;
    bool is_finished() const;

    std::string logs;
};

bool exists(const std::string& path);
// Throws an Error if any of these logs or folders is there.
void require_absent(std::span<const std::string> products);
// Before they are written. Only if the mark shows an earlier try are they the hunt's to delete.
void claim(std::span<const std::string> products, const std::string& mark);
// For what holds traffic or secrets. One that is there stays as it is.
void make_private_directory(const std::string& path);

// The system lets go of it when its process ends, however that does. A child does not share it.
class Lock {
public:
    // Throws an Error if another process has that of the whole hunt.
    explicit Lock(const Folder& folder);
    // Waits for any other process that is at this step.
    Lock(const Folder& folder, const Step& step);

private:
    Descriptor file_;
};

}  // namespace hornbill::hunt
