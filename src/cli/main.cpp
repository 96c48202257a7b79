#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "base/error.h"
#include "base/failure.h"
#include "cli/logging.h"
#include "cli/options.h"
#include "cli/setup.h"
#include "commands/command.h"

namespace {

// Where no one can catch it, running out of memory then ends the process with status 1.
void exit_on_uncaught_lack_of_memory() {
    static const std::terminate_handler usual = std::get_terminate();
    std::set_terminate([] {
        try {
            if (const std::exception_ptr failure = std::current_exception())
                std::rethrow_exception(failure);
        } catch (const std::bad_alloc& failure) {
            std::fprintf(stderr, "hornbill: error: %s\n", hornbill::reason_of(failure));
            std::_Exit(1);
        } catch (...) {
            usual();
        }
        usual();
    });
}

}  // namespace

int main(int count, char** words) {
    using namespace hornbill;
    // A closed pipe or a full quota is then a failed write, with a message.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    exit_on_uncaught_lack_of_memory();
    Messages messages;
    log_to_console(messages, {});
    try {
        const Options options = parse_options({words, static_cast<std::size_t>(count)});
        log_to_console(messages, options);
        options.action({options, messages, [&] { return load_config(options, messages); },
                        parse_options, load_config});
        if (std::fflush(stdout) != 0) throw Error{"cannot write to standard output"};
        return 0;
    } catch (const std::exception& failure) {
        messages.error("{}", reason_of(failure));  // a daemon has only its log to say it in
        return 1;
    }
}
