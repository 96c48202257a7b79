// The numbers of Modbus, with the names that EVE gives them.
#pragma once

#include <array>
#include <cstdint>

#include "protocol/comparison.h"

namespace hornbill::modbus {

inline constexpr auto function_names = std::to_array<NamedValue>({
    {"RdCoils", 1},
    {"RdDiscreteInputs", 2},
    {"RdHoldRegs", 3},
    {"RdInputRegs", 4},
    {"WrSingleCoil", 5},
    {"WrSingleReg", 6},
    {"RdExcStatus", 7},
    {"Diagnostic", 8},
    {"Program484", 9},
    {"Poll484", 10},
    {"GetCommEventCtr", 11},
    {"GetCommEventLog", 12},
    {"ProgramController", 13},
    {"PollController", 14},
    {"WrMultCoils", 15},
    {"WrMultRegs", 16},
    {"ReportServerID", 17},
    {"Program884", 18},
    {"ResetCommLink", 19},
    {"RdFileRec", 20},
    {"WrFileRec", 21},
    {"MaskWrReg", 22},
    {"RdWrMultRegs", 23},
    {"RdFIFOQueue", 24},
    {"MEI", 43},
});

inline constexpr auto diagnostic_names = std::to_array<NamedValue>({
    {"RetQueryData", 0},
    {"RestartCommOpt", 1},
    {"RetDiagReg", 2},
    {"ChangeInputDelimiter", 3},
    {"ForceListenOnlyMode", 4},
    {"ClearCtrDiagReg", 10},
    {"RetBusMsgCount", 11},
    {"RetBusCommErrCount", 12},
    {"RetBusExcErrCount", 13},
    {"RetServerMsgCount", 14},
    {"RetServerNoRespCount", 15},
    {"RetServerNAKCount", 16},
    {"RetServerBusyCount", 17},
    {"RetBusCharOverrunCount", 18},
    {"RetOverrunErrCount", 19},
    {"ClearOverrunCounterFlag", 20},
    {"GetClearPlusStats", 21},
});

inline constexpr auto interface_names = std::to_array<NamedValue>({
    {"CANOpenGenRefReqResp", 13},
    {"RdDevId", 14},
});

inline constexpr auto exception_names = std::to_array<NamedValue>({
    {"IllegalFunction", 1},
    {"IllegalDataAddr", 2},
    {"IllegalDataValue", 3},
    {"ServerDeviceFail", 4},
    {"Ack", 5},
    {"ServerDeviceBusy", 6},
    {"NegAck", 7},
    {"MemParityErr", 8},
    {"GatewayPathUnavailable", 10},
    {"GatewayTargetFailToResp", 11},
});

// Those that are treated apart.
enum class Function : std::uint8_t {
    read_coils = 1,
    read_discrete_inputs,
    read_holding_registers,
    read_input_registers,
    write_coil,
    write_register,
    read_exception_status,
    diagnostics,
    get_event_counter = 11,
    get_event_log,
    write_coils = 15,
    write_registers,
    report_server_id,
    read_file_record = 20,
    write_file_record,
    mask_write_register,
    read_write_registers,
    read_queue,
    encapsulated_interface = 43,
};

// Each of these namespaces has the bits of one set of flags.
namespace access {
inline constexpr unsigned read = 1, write = 2;
inline constexpr unsigned discretes = 4, coils = 8, input = 16, holding = 32;
inline constexpr unsigned single = 64, multiple = 128;
}  // namespace access

namespace category {
inline constexpr unsigned assigned = 1, unassigned = 2, user = 4, reserved = 8;
}  // namespace category

namespace fault {
inline constexpr unsigned value = 1, length = 2, exception_code = 4, function_code = 8,
                          protocol_id = 16;
}  // namespace fault

}  // namespace hornbill::modbus
