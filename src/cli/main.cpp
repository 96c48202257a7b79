#include <csignal>
#include <cstdio>
#include <exception>

#include "base/error.h"
#include "base/text.h"
#include "cli/messages.h"
#include "cli/run.h"

int main(int count, char** words) {
    using namespace hornbill;
    // A closed pipe or a full quota is then a failed write, with a message.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    try {
        Log log;
        const Options options = parse_options({words, static_cast<std::size_t>(count)});
        log_to_console(log, options.quiet ? Severity::warning : Severity::notice);
        run(options, log);
        if (std::fflush(stdout) != 0) throw Error{"cannot write to standard output"};
        return 0;
    } catch (const std::exception& failure) {
        std::fputs(("hornbill: error: " + printable(failure.what()) + '\n').c_str(), stderr);
        return 1;
    }
}
