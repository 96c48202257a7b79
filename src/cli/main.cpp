#include <csignal>
#include <cstdio>
#include <exception>

#include "base/error.h"
#include "cli/ending.h"
#include "cli/logging.h"
#include "cli/run.h"

int main(int count, char** words) {
    using namespace hornbill;
    // A closed pipe or a full quota is then a failed write, with a message.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    exit_on_uncaught_lack_of_memory();
    Messages messages;
    log_to_console(messages, Severity::notice);
    try {
        const Options options = parse_options({words, static_cast<std::size_t>(count)});
        if (options.quiet) log_to_console(messages, Severity::warning);
        run(options, messages);
        if (std::fflush(stdout) != 0) throw Error{"cannot write to standard output"};
        return 0;
    } catch (const std::exception& failure) {
        messages.error("{}", reason_of(failure));  // a daemon has only its log to say it in
        return 1;
    }
}
