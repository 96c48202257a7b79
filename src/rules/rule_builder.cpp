// Where each step of a rule goes.
#include "rules/rule_builder.h"

#include <algorithm>

#include "rules/arguments.h"

namespace hornbill {
namespace {

template <typename Kind>
auto last_of_kind(Steps& steps) {
    return std::find_if(steps.rbegin(), steps.rend(),
                        [](const Step& step) { return std::holds_alternative<Kind>(step); });
}

ProtocolSet protocols_of(const std::vector<Place>& places) {
    ProtocolSet protocols;
    for (const Place& place : places) protocols = protocols | ProtocolSet{place.protocol};
    return protocols;
}

}  // namespace

void RuleBuilder::warn(std::string_view message) {
    std::string warning = fmt::format("{}{}{}", keyword, keyword.empty() ? "" : ": ", message);
    // A rule with `<>` is read twice.
    if (std::ranges::count(context.warnings, warning) == 0)
        context.warnings.push_back(std::move(warning));
}

void RuleBuilder::ignore(std::string_view text) {
    text = trim(text);
    if (text.empty()) return;
    const bool is_option =
        context.vocabulary.find(text.substr(0, text.find_first_of(": \t"))) != nullptr;
    warn(fmt::format("'{}' is ignored{}", text,
                     is_option ? ": a semicolon is missing before it" : ""));
}

std::string_view RuleBuilder::number_in(std::string_view text, LeadingZero zero) {
    const std::string_view number = leading_number(text, zero);
    if (number.empty()) return text;
    ignore(after(text, number.size()));
    return number;
}

void RuleBuilder::leave_selection() {
    if (selection_ && selection_->check == nullptr) {
        const Buffer* buffer = selection_->buffer;
        if (std::ranges::none_of(checks_, [&](const Check& check) {
                return check.view != nullptr && check.view->buffer == buffer;
            }))
            throw Error{"nothing is matched in the buffer {}", buffer->name};
        warn(fmt::format("nothing is matched after {} is last named or transformed", buffer->name));
    }
    selection_.reset();
    decoded_steps_ = nullptr;
}

void RuleBuilder::select(const Buffer& buffer, std::optional<Direction> direction) {
    leave_selection();
    selection_ = {&buffer, direction, origin()};
    last_steps_ = last_content_steps_ = nullptr;
}

void RuleBuilder::select_payload() { leave_selection(); }

void RuleBuilder::select_decoded_base64() {
    if (last_steps_ == nullptr || last_of_kind<Base64Decode>(*last_steps_) == last_steps_->rend())
        throw Error{"it must follow base64_decode"};
    decoded_steps_ = &std::get<Base64Decode>(*last_of_kind<Base64Decode>(*last_steps_)).steps;
    last_content_steps_ = nullptr;
}

void RuleBuilder::add_transform(Transform transform, std::string_view key,
                                void (*check_content)(Bytes, bool)) {
    if (!selection_ || decoded_steps_ != nullptr)
        throw Error{"a transform must follow a sticky buffer"};
    selection_->transforms.push_back(std::move(transform));
    selection_->origin.add(option);
    selection_->key += fmt::format("{};", key);
    // Those with a check only remove bytes or change their case, so earlier checks still hold.
    ContentChecks& checks = selection_->content_checks;
    if (check_content != nullptr) {
        checks.push_back(check_content);
    } else {
        checks.clear();
    }
    selection_->check = nullptr;
}

// Naming a buffer again goes on where it left off, unless it has several instances: then the
// steps that follow may match another one.
Check& RuleBuilder::check_for(const View* view, std::optional<Direction> direction, bool fresh) {
    if (!fresh)
        for (Check& check : checks_)
            if (check.view == view && check.direction == direction) return check;
    const Buffer& buffer = *view->buffer;
    if (const PacketBuffer* row = buffer.packet) {
        traits.needs_packet = traits.needs_packet || row->needs_real_packet;
        if (row->ip_protocol)
            restrict_ip_protocols([&](std::size_t each) { return each == row->ip_protocol; });
    } else {
        restrict_protocols(protocols_of(buffer.places));
        if (buffer.row().shape == StickyBuffer::Shape::files) turn_towards(buffer);
    }
    return checks_.emplace_back(
        Check{.view = view, .steps = {}, .tests = {}, .direction = direction});
}

// Suricata lets the body of a response overrule an earlier `flow:to_server`.
void RuleBuilder::turn_towards(const Buffer& body) {
    if (rule.directions.to_client || std::ranges::any_of(body.places, [](const Place& place) {
            return place.ready.to_server != never;
        }))
        return;
    warn(fmt::format("flow:to_server is ignored, since the server sends {}", body.name));
    rule.directions.to_client = true;
}

Check& RuleBuilder::selected_check() {
    if (!selection_) throw Error{"it must follow a sticky buffer"};
    Selection& selection = *selection_;
    if (selection.check != nullptr) return *selection.check;
    const Buffer& buffer = *selection.buffer;
    const bool multiple = buffer.packet == nullptr &&
                          buffer.row().shape != StickyBuffer::Shape::single &&
                          buffer.row().shape != StickyBuffer::Shape::body;
    selection.check = &check_for(context.view(buffer, selection.transforms, selection.key),
                                 selection.direction, multiple);
    if (selection.check->origin.empty()) selection.check->origin = selection.origin;
    content_checks_[selection.check] = selection.content_checks;
    return *selection.check;
}

void RuleBuilder::add_step(Step step, bool follows_last) {
    if (decoded_steps_ != nullptr) {
        last_steps_ = decoded_steps_;
    } else if (selection_) {
        last_steps_ = &selected_check().steps;
    } else if (!follows_last || last_steps_ == nullptr) {
        last_steps_ = &rule.payload;
    }
    if (const auto* math = std::get_if<ByteMath>(&step)) defined_in_[math->slot] = last_steps_;
    if (std::holds_alternative<Content>(step)) last_content_steps_ = last_steps_;
    last_steps_->emplace_back(std::move(step)).origin.add(option);
}

void RuleBuilder::add_step_to(const Buffer& buffer, Step step) {
    if (selection_ && selection_->buffer == &buffer) {
        add_step(std::move(step));
        return;
    }
    last_steps_ = &check_for(context.view(buffer, {}, ""), std::nullopt, false).steps;
    last_steps_->emplace_back(std::move(step)).origin.add(option);
}

void RuleBuilder::add_step_apart(const Buffer& buffer, Step step) {
    Steps& steps = check_for(context.view(buffer, {}, ""), std::nullopt, true).steps;
    steps.emplace_back(std::move(step)).origin.add(option);
    last_content_steps_ = &steps;
}

Step& RuleBuilder::last_content_step() {
    if (last_content_steps_ == nullptr) throw Error{"it must follow a content"};
    return *last_of_kind<Content>(*last_content_steps_);
}

Content& RuleBuilder::modify_last_content() {
    last_content_step().origin.add(option);
    return last_content();
}

Step* RuleBuilder::last_step() {
    return last_steps_ == nullptr || last_steps_->empty() ? nullptr : &last_steps_->back();
}

void RuleBuilder::move_last_content(const Buffer& buffer) {
    if (selection_ || decoded_steps_ != nullptr)
        throw Error{
            "a content modifier cannot be used inside a sticky buffer; end that with pkt_data"};
    const auto found = last_of_kind<Content>(rule.payload);
    if (found == rule.payload.rend()) throw Error{"it must follow a content"};
    Step content = std::move(*found);
    rule.payload.erase(std::next(found).base());
    add_step_to(buffer, std::move(content));
    last_content_steps_ = last_steps_;
}

Operand RuleBuilder::operand(std::string_view text, std::int64_t lowest, std::int64_t highest,
                             LeadingZero zero) const {
    text = trim(text);
    if (text.empty() || !is_letter(text.front()))
        return {parse_signed(text, lowest, highest, zero)};
    const auto found = byte_variables_.find(text);
    if (found == byte_variables_.end())
        throw Error{"no byte_extract or byte_math has set '{}'", text};
    return {static_cast<std::int64_t>(found->second), true};
}

std::size_t RuleBuilder::define_byte_variable(std::string_view name) {
    if (slots_used_ == most_byte_variables)
        throw Error{"a rule can have at most {} variables", most_byte_variables};
    if (!byte_variables_.emplace(name, slots_used_).second)
        warn(fmt::format("'{}' is set already, and keeps its first value", name));
    return slots_used_++;
}

void RuleBuilder::require_same_buffer(const Operand& operand) const {
    if (operand.is_variable && defined_in_[static_cast<std::size_t>(operand.value)] != last_steps_)
        throw Error{"its variable comes from another buffer"};
}

void RuleBuilder::add_test(std::vector<Place> places, std::optional<Direction> direction) {
    restrict_protocols(protocols_of(places));
    checks_.push_back({.view = nullptr,
                       .steps = {},
                       .tests = std::move(places),
                       .direction = direction,
                       .origin = origin()});
}

void RuleBuilder::add_variable_test(Rule::PacketTest test) {
    if (!rule.tests_by_script() || rule.hook) return add_test(std::move(test));
    scripts().tests.push_back(
        {[test = std::move(test)](const ScriptCall& call) { return test(call.context); },
         origin()});
}

RuleScripts& RuleBuilder::scripts() {
    if (!rule.scripts) rule.scripts = std::make_unique<RuleScripts>();
    return *rule.scripts;
}

void RuleBuilder::restrict_protocols(ProtocolSet protocols) {
    ProtocolSet parsed;
    ProtocolSet plain;
    for (const ProtocolList::Entry& entry : context.protocols) {
        if (entry.enabled()) parsed = parsed | ProtocolSet{entry.id};
        if (entry.protocol->carries.empty()) plain = plain | ProtocolSet{entry.id};
    }
    // Two protocols may meet where one carries the other, but a rule that means that says so.
    const bool names_carrier = (rule.protocols & plain).empty() || (protocols & plain).empty();
    if ((rule.protocols & protocols & (names_carrier ? protocols : plain)).empty())
        throw Error{"it belongs to another protocol than the rest of the rule"};
    rule.protocols = rule.protocols & protocols & parsed;
    if (rule.protocols.empty()) throw Error{"its protocol is disabled under app-layer.protocols"};
    rule.needs_flow = true;
}

void RuleBuilder::restrict_ip_protocols(const std::function<bool(std::size_t)>& allows) {
    IndexSet<256> narrowed;
    rule.header.ip_protocols.for_each([&](std::size_t protocol) {
        if (allows(protocol)) narrowed.insert(protocol);
    });
    if (narrowed.empty()) throw Error{"it contradicts the rule's protocol"};
    rule.header.ip_protocols = narrowed;
}

void RuleBuilder::restrict_direction(Direction direction) {
    rule.directions[opposite(direction)] = false;
    if (!rule.directions[direction])
        throw Error{
            "the rule mixes keywords for the client's and the server's data; use => for both"};
}

}  // namespace hornbill
