#include "protocol/keyword.h"

#include "base/text.h"

namespace hornbill {

QuotedText parse_quoted(std::string_view argument) {
    QuotedText quoted{.text = {}, .negated = consume(argument, "!")};
    argument = trim(argument);
    if (argument.size() >= 2 && argument.starts_with('"') && argument.ends_with('"'))
        argument = argument.substr(1, argument.size() - 2);
    constexpr std::string_view escapable = "\"\\;:";
    for (std::size_t at = 0; at < argument.size(); ++at) {
        if (argument[at] == '\\' && at + 1 < argument.size() &&
            escapable.find(argument[at + 1]) != std::string_view::npos)
            ++at;
        quoted.text += argument[at];
    }
    return quoted;
}

}  // namespace hornbill
