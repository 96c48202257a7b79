#include "commands/explain/command.h"

#include <array>

#include "base/error.h"
#include "base/terminal.h"
#include "commands/explain/inquiry.h"
#include "commands/setup.h"

namespace hornbill {
namespace {

void explain_rule(const Invocation& call) {
    const Options& options = call.options;
    if (options.operands.empty()) throw Error{"name a rule: hornbill explain SID -r CAPTURE"};
    const Config config = call.load_config();
    const auto capture = open_file_source(capture_to_study(options, config.root()), call.messages);
    const explain::Explanation explanation = explain::inquire(
        options.operands.front(), config.root(), options.rules, *capture, call.messages);
    fmt::print("{}", options.own("json") ? as_json(explanation)
                                         : as_text(explanation, Terminal{stdout}.has_colour()));
}

constexpr auto explain_flags = std::to_array<Flag>({{'\0', "json", "", "print JSON"}});

}  // namespace

constinit const Command explain_command{
    .name = "explain",
    .synopsis = "SID -r CAPTURE [OPTIONS]",
    .help = "show how far a rule got, and why",
    .run = explain_rule,
    .most_operands = 1,
    .own_flags = explain_flags,
};

}  // namespace hornbill
