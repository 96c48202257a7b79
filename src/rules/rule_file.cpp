#include "rules/rule_file.h"

#include "base/error.h"
#include "base/file.h"

namespace hornbill {

std::size_t for_each_statement(const std::string& path, Log& log,
                               const std::function<void(const Line&)>& handle) {
    constexpr std::size_t largest_file = std::size_t{1} << 30U;
    const std::string text = read_text_file(path, largest_file);
    const std::vector<Line> lines = content_lines(text);
    std::size_t faults = 0;
    std::string statement;
    for (auto line = lines.begin(); line != lines.end(); ++line) {
        const std::size_t number = line->number;
        for (statement = line->text; statement.ends_with('\\') && std::next(line) != lines.end();) {
            statement.pop_back();
            statement += (++line)->text;
        }
        try {
            handle({statement, number});
        } catch (const Error& error) {
            log.error("{}:{}: {}", path, number, error.what());
            ++faults;
        }
    }
    return faults;
}

}  // namespace hornbill
