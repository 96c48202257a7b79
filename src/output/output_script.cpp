#include "output/output_script.h"

#include <utility>

namespace hornbill {

OutputScript::OutputScript(std::string path, lua::Environment environment)
    : path_{std::move(path)}, environment_{std::move(environment)} {
    const std::unique_ptr<lua::Script> trial = lua::load_script(path_, environment_);
    read_needs(trial->init());
    for (const char* name : {"setup", "log", "deinit"})
        if (!trial->has_function(name)) throw Error{"{}: there is no function {}", path_, name};
    buffers_needed_ = trial->buffers_needed();
    if (subject_ != Subject::bodies) return;
    for (const StickyBuffer& row : environment_.protocols[protocol_].buffers)
        if (row.shape >= StickyBuffer::Shape::body) buffers_needed_.emplace(row.name);
}

void OutputScript::read_needs(const std::vector<lua::Need>& needs) {
    using enum Subject;
    std::string type;
    std::string filter;
    for (const auto& [key, texts, is_true] : needs) {
        if (texts.empty()) continue;
        const std::string& value = texts.front();
        const ProtocolList::Entry* named = environment_.protocols.find(value);
        if (key == "type") {
            type = value;
        } else if ((key == "filter" && value == "alerts") ||
                   ((key == "filter" || key == "streaming") && value == "tcp")) {
            filter = value;
        } else if ((key == "streaming" || key == "protocol") && named != nullptr) {
            protocol_ = named->id;
        } else {
            throw Error{"{}: init asks for {} = '{}', which is unknown", path_, key, value};
        }
        if (key == "streaming") type = key;
    }
    if (is_protocol(protocol_)) {
        if (type == "packet" || type == "file")
            throw Error{"{}: init asks for both a protocol and the type {}", path_, type};
        subject_ = type == "streaming" ? bodies : transactions;
    } else if (type == "packet") {
        subject_ = filter == "alerts" ? alerts : packets;
    } else if (type == "streaming" && filter == "tcp") {
        subject_ = streams;
    } else if (type == "file") {
        subject_ = files;
    } else if (type == "flow" || type == "stats") {
        subject_ = type == "flow" ? flows : stats;
    } else {
        throw Error{
            "{}: init must ask for a protocol, for streaming, or for the type packet, "
            "file, flow or stats",
            path_};
    }
}

void OutputScript::open(Messages& messages) {
    environment_.messages = &messages;
    std::unique_ptr<lua::Script> script = lua::load_script(path_, environment_);
    script->call("setup");
    script_ = std::move(script);
}

bool OutputScript::log(const lua::Scene& scene, const lua::LogArguments& arguments) try {
    if (script_) script_->log(scene, arguments);
    return true;
} catch (const lua::Failure& failure) {
    if (failures_.is_first(failure))
        environment_.messages->warning("an output's script has failed: {}", failure.what());
    return false;
}

void OutputScript::close() try {
    if (const std::unique_ptr<lua::Script> script = std::move(script_)) script->call("deinit");
} catch (const lua::Failure& failure) {
    environment_.messages->error("an output's script has failed: {}", failure.what());
}

}  // namespace hornbill
