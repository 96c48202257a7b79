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

void RuleBuilder::leave_selection() {
    if (selection_ && selection_->check == nullptr)
        throw Error{"nothing is matched in the buffer {}", selection_->buffer->name};
    selection_.reset();
    decoded_steps_ = nullptr;
}

void RuleBuilder::select(const Buffer& buffer, std::optional<Direction> direction) {
    leave_selection();
    selection_ = {&buffer, direction};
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
    selection_->key += fmt::format("{};", key);
    selection_->check_content = check_content;
    selection_->check = nullptr;
}

// Naming a buffer again goes on where it left off, unless it has several instances: then the
// steps that follow may match another one.
Check& RuleBuilder::check_for(const View* view, std::optional<Direction> direction, bool fresh) {
    if (!fresh)
        for (Check& check : checks_)
            if (check.view == view && check.direction == direction) return check;
    const Buffer& buffer = *view->buffer;
    if (buffer.packet == nullptr) restrict_protocols(protocols_of(buffer.places));
    if (buffer.packet != nullptr && buffer.packet->needs_real_packet) traits.needs_packet = true;
    return checks_.emplace_back(
        Check{.view = view, .steps = {}, .tests = {}, .direction = direction});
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
    content_checks_[selection.check] = selection.check_content;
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
    last_steps_->push_back(std::move(step));
}

void RuleBuilder::add_step_to(const Buffer& buffer, Step step) {
    if (selection_ && selection_->buffer == &buffer) {
        add_step(std::move(step));
        return;
    }
    last_steps_ = &check_for(context.view(buffer, {}, ""), std::nullopt, false).steps;
    last_steps_->push_back(std::move(step));
}

void RuleBuilder::add_step_apart(const Buffer& buffer, Step step) {
    Steps& steps = check_for(context.view(buffer, {}, ""), std::nullopt, true).steps;
    steps.push_back(std::move(step));
    last_content_steps_ = &steps;
}

Content& RuleBuilder::last_content() {
    if (last_content_steps_ == nullptr) throw Error{"it must follow a content"};
    return std::get<Content>(*last_of_kind<Content>(*last_content_steps_));
}

Content* RuleBuilder::content_just_added() {
    return last_steps_ == nullptr || last_steps_->empty()
               ? nullptr
               : std::get_if<Content>(&last_steps_->back());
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

Operand RuleBuilder::operand(std::string_view text, std::int64_t lowest,
                             std::int64_t highest) const {
    text = trim(text);
    if (text.empty() || !is_letter(text.front())) return {parse_signed(text, lowest, highest)};
    const auto found = byte_variables_.find(text);
    if (found == byte_variables_.end())
        throw Error{"no byte_extract or byte_math has set '{}'", text};
    return {static_cast<std::int64_t>(found->second), true};
}

std::size_t RuleBuilder::define_byte_variable(std::string_view name) {
    if (byte_variables_.size() == most_byte_variables)
        throw Error{"a rule can have at most {} variables", most_byte_variables};
    return byte_variables_.emplace(name, byte_variables_.size()).first->second;
}

void RuleBuilder::require_same_buffer(const Operand& operand) const {
    if (operand.is_variable && defined_in_[static_cast<std::size_t>(operand.value)] != last_steps_)
        throw Error{"its variable comes from another buffer"};
}

void RuleBuilder::add_test(std::vector<Place> places, std::optional<Direction> direction) {
    restrict_protocols(protocols_of(places));
    checks_.push_back(
        {.view = nullptr, .steps = {}, .tests = std::move(places), .direction = direction});
}

void RuleBuilder::restrict_protocols(ProtocolSet protocols) {
    if ((rule.protocols & protocols).empty())
        throw Error{"it belongs to another protocol than the rest of the rule"};
    ProtocolSet parsed;
    for (const ProtocolList::Entry& entry : context.protocols)
        if (entry.enabled()) parsed = parsed | ProtocolSet{entry.id};
    rule.protocols = rule.protocols & protocols & parsed;
    if (rule.protocols.empty()) throw Error{"its protocol is disabled under app-layer.protocols"};
    rule.needs_flow = true;
}

void RuleBuilder::restrict_direction(Direction direction) {
    rule.directions[opposite(direction)] = false;
    if (!rule.directions[direction])
        throw Error{
            "the rule mixes keywords for the client's and the server's data; use => for both"};
}

}  // namespace hornbill
