#pragma once

#include <deque>
#include <map>
#include <string>

#include "base/error.h"
#include "rules/arguments.h"
#include "rules/rule.h"
#include "rules/rule_context.h"

namespace hornbill {

// Thrown for a rule that is left out without counting as a fault.
struct RuleSkipped : std::runtime_error {
    using runtime_error::runtime_error;
};

enum class Quotes : std::uint8_t { required, optional };

struct QuotedPattern {
    std::string_view inside;  // with its escapes
    bool negated;
};

// An argument such as `!"text"`.
QuotedPattern quoted_pattern(std::string_view text, Quotes quotes);
// The argument of `content`, or of a keyword that is written like it.
Content read_content(std::string_view text, Quotes quotes = Quotes::required);

// A rule while its keywords are read. Every method throws an Error for what cannot be.
class RuleBuilder {
public:
    RuleBuilder(Rule& target, RuleContext& shared, std::string_view rule_directory)
        : rule{target}, context{shared}, directory{rule_directory} {}

    // For what Suricata loads, though it can hardly be what was meant.
    void warn(std::string_view message);
    void ignore(std::string_view text);
    // The number that the text starts with, ignoring the rest; or all of a text without one.
    std::string_view number_in(std::string_view text, LeadingZero zero = LeadingZero::octal);

    // Later steps read this buffer, or after `select_payload` the raw payload.
    void select(const Buffer& buffer, std::optional<Direction> direction = std::nullopt);
    void select_payload();
    void select_decoded_base64();
    // `key` is the keyword as written.
    void add_transform(Transform transform, std::string_view key,
                       void (*check_content)(Bytes, bool) = nullptr);
    // The sticky buffer that is selected.
    Check& selected_check();
    std::string_view selected_name() const { return selection_ ? selection_->buffer->name : ""; }

    // Without a sticky buffer, a relative step joins the step before it, wherever that went.
    void add_step(Step step, bool follows_last = false);
    void add_step_to(const Buffer& buffer, Step step);
    // For a keyword that is a whole match in a buffer, and leaves the selection as it is.
    void add_step_apart(const Buffer& buffer, Step step);
    Content& last_content() { return std::get<Content>(last_content_step()); }
    // The same, for an option that changes what it matches.
    Content& modify_last_content();
    Step* last_step();
    void move_last_content(const Buffer& buffer);

    Operand operand(std::string_view text, std::int64_t lowest, std::int64_t highest,
                    LeadingZero zero = LeadingZero::octal) const;
    std::size_t define_byte_variable(std::string_view name);
    // For an operand of the step just added.
    void require_same_buffer(const Operand& operand) const;

    void add_test(std::vector<Place> places, std::optional<Direction> direction = std::nullopt);
    // For one that does not by itself make the rule about single packets.
    void add_flow_wide_test(Rule::PacketTest test) {
        rule.packet_tests.push_back({std::move(test), origin()});
    }
    void add_test(Rule::PacketTest test) {
        add_flow_wide_test(std::move(test));
        traits.tests_more_than_addresses = true;
    }
    // For one of a flow's variable, which a script that is written before it may change.
    void add_variable_test(Rule::PacketTest test);
    RuleScripts& scripts();
    void add_effect(Rule::Effect effect) { rule.effects.push_back({std::move(effect), origin()}); }
    void restrict_protocols(ProtocolSet protocols);
    void restrict_ip_protocols(const std::function<bool(std::size_t)>& allows);
    void restrict_direction(Direction direction);

    OptionSet origin() const { return OptionSet{option}; }

    // Checks the rule as a whole, and gives it its type.
    void finish();

    // What decides the rule's type, besides its steps.
    struct Traits {
        bool needs_packet = false;
        bool needs_stream = false;
        bool tests_more_than_addresses = false;
        bool tests_stream_size = false;
        bool tests_protocol = false;
        bool wants_protocol = false;                        // and does not only exclude some
        ProtocolSet tested_protocols = ProtocolSet::any();  // in the packet's direction
        bool tests_flow = false;
        bool negates_addresses = false;
        bool both_directions = false;  // `=>`
        std::optional<std::uint32_t> explicit_priority, class_priority;
        bool has_fast_pattern = false;
        bool stores_files = false, bypasses = false;
    } traits;

    std::set<const TransactionKeyword*> single_keywords;  // those that it has, of which one will do
    std::vector<SizeLimit> size_limits;
    Rule& rule;
    RuleContext& context;
    std::string_view directory;  // of the rule's file
    std::string_view keyword;    // the one that is being read
    std::size_t option = 0;      // its place, as an `OptionSet` counts

private:
    using ContentChecks = std::vector<void (*)(Bytes, bool)>;

    struct Selection {
        const Buffer* buffer;
        std::optional<Direction> direction;
        OptionSet origin;
        std::vector<Transform> transforms{};
        std::string key{};
        ContentChecks content_checks{};  // of the transforms
        Check* check = nullptr;          // once it has a step
    };

    Check& check_for(const View* view, std::optional<Direction> direction, bool fresh);
    Step& last_content_step();
    void leave_selection();
    void turn_towards(const Buffer& body);
    void settle_directions();
    RuleType decide_type();

    std::deque<Check> checks_;
    std::optional<Selection> selection_;
    Steps* decoded_steps_ = nullptr;  // after `base64_data`
    Steps* last_steps_ = nullptr;
    Steps* last_content_steps_ = nullptr;
    std::map<const Check*, ContentChecks> content_checks_;
    std::map<std::string_view, std::size_t> byte_variables_;
    std::size_t slots_used_ = 0;
    std::array<const Steps*, most_byte_variables> defined_in_{};
};

}  // namespace hornbill
