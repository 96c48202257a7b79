#include <csignal>
#include <cstdio>
#include <exception>

#include "base/error.h"
#include "cli/ending.h"
#include "cli/messages.h"
#include "cli/run.h"

int main(int count, char** words) {
    using namespace hornbill;
    // A closed pipe or a full quota is then a failed write, with a message.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    exit_on_uncaught_lack_of_memory();
    Log log;
    log_to_console(log, Severity::notice);
    try {
        const Options options = parse_options({words, static_cast<std::size_t>(count)});
        if (options.quiet) log_to_console(log, Severity::warning);
        run(options, log);
        if (std::fflush(stdout) != 0) throw Error{"cannot write to standard output"};
        return 0;
    } catch (const std::exception& failure) {
        log.error("{}", reason_of(failure));  // a daemon has only its log to say it in
        return 1;
    }
}
