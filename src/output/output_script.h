// A script of the output `lua`.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>

#include "lua/script.h"

namespace hornbill {

// It has one state. Workers call it only at the gate, and so in the one total order; one that logs
// the counters is called only by the writer.
class OutputScript {
public:
    enum class Subject : std::uint8_t {
        packets,
        alerts,
        transactions,
        files,
        streams,
        bodies,
        flows,
        stats
    };

    // Runs `init` in a state that is then dropped. Throws an Error for a faulty script.
    OutputScript(std::string path, lua::Environment environment);

    Subject subject() const { return subject_; }
    ProtocolId protocol() const { return protocol_; }  // of the transactions or bodies
    const std::set<std::string>& buffers_needed() const { return buffers_needed_; }

    // Runs `setup`. Throws an Error. In a rehearsal it stays closed, and logs nothing.
    void open(Messages& messages);
    // Returns false if the script has failed.
    bool log(const lua::Scene& scene, const lua::LogArguments& arguments = {});
    // Runs `deinit`, and closes the files that the script has left open.
    void close();

private:
    void read_needs(const std::vector<lua::Need>& needs);

    std::string path_;
    lua::Environment environment_;
    Subject subject_{};
    ProtocolId protocol_ = ProtocolId::unknown;
    std::set<std::string> buffers_needed_;
    lua::FailureLog failures_;
    std::unique_ptr<lua::Script> script_;
};

}  // namespace hornbill
