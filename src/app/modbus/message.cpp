#include "app/modbus/message.h"

#include "app/common/names.h"

namespace hornbill::modbus {
namespace {

constexpr std::uint16_t coil_on = 0xff00;

}  // namespace

// Section 5 and annex A.
unsigned category_of(unsigned code) {
    const auto within = [&](unsigned low, unsigned high) { return code >= low && code <= high; };
    if (!within(1, 127)) return 0;
    if (!name_in(function_names, code).empty()) return category::assigned;
    if (within(65, 72) || within(100, 110)) return category::user;
    if (within(41, 42) || within(90, 91) || within(125, 127)) return category::reserved;
    return category::unassigned;
}

Message::Message(Bytes wire, Direction direction) {
    Cursor in{wire};
    header = Header::read(in);
    check(header.protocol_id == 0, fault::protocol_id);
    check(header.has_valid_length(), fault::length);
    if (!header.has_valid_length()) return;
    unit = in.u8();
    code = in.u8();
    const Bytes body = in.rest();
    if (direction == Direction::to_server) {
        read_request(in);
    } else {
        read_response(in);
    }
    check(in.empty() && !in.overrun(), fault::length);
    if (in.overrun() && form == Form::nothing) {
        form = Form::bytes;
        data = body;
    }
}

void Message::read_request(Cursor& in) {
    const std::size_t size = in.remaining();
    check(code != 0 && !has_exception_bit(), fault::function_code);
    switch (function()) {
        case Function::diagnostics:
            check(size == 4, fault::length);
            read_subcode(in);
            return check_diagnostic();
        case Function::encapsulated_interface: return read_subcode(in);
        case Function::read_file_record:
        case Function::write_file_record: check(size > 0, fault::length); break;
        case Function::read_exception_status:
        case Function::get_event_counter:
        case Function::get_event_log:
        case Function::report_server_id: check(size == 0, fault::length); break;
        case Function::read_queue: check(size == 2, fault::length); break;
        default: break;
    }
    if ((access() & access::read) != 0) {
        const Span span{.address = in.be16(), .quantity = in.be16()};
        if (in.overrun()) return;
        check(span.quantity > 0 && span.quantity <= most_items(), fault::value);
        form = Form::read_request;
        read = span;
    }
    if ((access() & access::write) != 0) read_write(in, Direction::to_server);
    if (access() == 0) {
        form = Form::bytes;
        data = in.take(size);
    }
}

void Message::read_response(Cursor& in) {
    const std::size_t size = in.remaining();
    if (has_exception_bit()) return read_exception(in);
    if (function() == Function::diagnostics || function() == Function::encapsulated_interface)
        return read_subcode(in);
    if (function() == Function::read_exception_status) check(size == 1, fault::length);
    if (function() == Function::get_event_counter) check(size == 4, fault::length);
    if (access() == 0) {
        form = Form::bytes;
        data = in.take(size);
    } else if ((access() & access::read) == 0) {
        read_write(in, Direction::to_client);
    } else if (size == 0) {
        faults |= fault::length;
    } else {
        const std::size_t count = in.u8();
        form = Form::read_response;
        data = in.take(in.remaining());
        check(count > 0 && count <= 250 && count == data.size(), fault::value);
    }
}

void Message::read_subcode(Cursor& in) {
    const bool is_diagnostic = function() == Function::diagnostics;
    if (in.remaining() < (is_diagnostic ? 2U : 1U)) {
        faults |= fault::length;
        return;
    }
    form = is_diagnostic ? Form::diagnostic : Form::interface;
    subcode = is_diagnostic ? in.be16() : std::uint16_t{in.u8()};
    data = in.take(in.remaining());
}

// Section 6.8.1.
void Message::check_diagnostic() {
    constexpr std::uint16_t echo = 0, restart = 1, change_delimiter = 3, listen_only = 4;
    if (data.size() != 2 || subcode == echo || subcode == listen_only ||
        name_in(diagnostic_names, subcode).empty())
        return;
    const std::uint16_t argument = Cursor{data}.be16();
    check(argument == 0 || (subcode == restart && argument == 0xff00) ||
              (subcode == change_delimiter && data[1] == '\0'),
          fault::value);
}

void Message::read_exception(Cursor& in) {
    constexpr std::uint16_t parity_error = 8;
    subcode = in.u8();
    if (in.overrun()) return;
    form = Form::exception;
    const bool is_of_files =
        function() == Function::read_file_record || function() == Function::write_file_record;
    check(!name_in(exception_names, subcode).empty() && (subcode != parity_error || is_of_files),
          fault::exception_code);
}

void Message::read_write(Cursor& in, Direction direction) {
    const bool is_request = direction == Direction::to_server;
    const bool is_multiple = (access() & access::multiple) != 0;
    const bool is_mask = function() == Function::mask_write_register;
    const std::uint16_t address = in.be16();
    word = in.be16();
    if (is_mask) or_mask = in.be16();
    const std::size_t count = is_multiple && is_request ? in.u8() : 0U;
    if (in.overrun()) return;

    written = Span{address, is_multiple ? word : std::uint16_t{1}};
    form = is_mask ? Form::write_mask : Form::write_word;
    if (is_multiple && is_request) {
        form = Form::write_multiple;
        data = in.take(in.remaining());
        check(word > 0 && count == data.size(), fault::length);
        check(word <= most_items() && count == size_of(word), fault::value);
    } else if (is_multiple) {
        check(word > 0 && word <= most_items(), fault::value);
    } else if (is_request && is_of_bits()) {
        check(word == 0 || word == coil_on, fault::value);
    }
}

unsigned Message::access() const {
    switch (function()) {
        case Function::read_coils: return access::read | access::coils;
        case Function::read_discrete_inputs: return access::read | access::discretes;
        case Function::read_holding_registers: return access::read | access::holding;
        case Function::read_input_registers: return access::read | access::input;
        case Function::write_coil: return access::write | access::coils | access::single;
        case Function::write_register: return access::write | access::holding | access::single;
        case Function::write_coils: return access::write | access::coils | access::multiple;
        case Function::write_registers: return access::write | access::holding | access::multiple;
        case Function::mask_write_register: return access::write | access::holding;
        case Function::read_write_registers:
            return access::read | access::write | access::holding | access::multiple;
        default: return 0;
    }
}

unsigned Message::category() const {
    const auto by_subcode = [&](Form wanted, std::span<const NamedValue> names) {
        if (form != wanted) return 0U;
        return name_in(names, subcode).empty() ? category::reserved : category::assigned;
    };
    if (function() == Function::diagnostics) return by_subcode(Form::diagnostic, diagnostic_names);
    if (function() == Function::encapsulated_interface)
        return by_subcode(Form::interface, interface_names);
    const unsigned of_function = category_of(static_cast<unsigned>(function()));
    return of_function == category::assigned || !has_exception_bit() ? of_function : 0;
}

// Many clients give every request the same id, and some diagnostics are never answered.
bool Message::answers(const Message& request) const {
    if (header.transaction_id != request.header.transaction_id || unit != request.unit ||
        function() != request.function())
        return false;
    const bool has_subcode = form == Form::diagnostic || form == Form::interface;
    return !has_subcode || category() == category::reserved || request.form != form ||
           subcode == request.subcode;
}

bool Message::agrees_with(const Message& request) const {
    if (form == Form::read_response && request.read)
        return data.size() == size_of(request.read->quantity);
    return !written || !request.written ||
           (written == request.written && word == request.word && or_mask == request.or_mask);
}

std::optional<std::uint16_t> Message::value_written_to(std::uint32_t address) const {
    if (!written || address < written->address) return std::nullopt;
    const std::size_t index = address - written->address;
    if (index >= written->quantity) return std::nullopt;
    if ((access() & access::single) != 0)
        return is_of_bits() && word != 0 ? std::uint16_t{1} : word;
    Cursor in{data};
    in.skip(is_of_bits() ? index / 8 : index * 2);
    const unsigned value = is_of_bits() ? unsigned{in.u8()} >> (index % 8) & 1U : in.be16();
    return in.overrun() ? std::nullopt : std::optional{static_cast<std::uint16_t>(value)};
}

}  // namespace hornbill::modbus
