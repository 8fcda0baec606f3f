/**
 * The part of Spark Connect that we speak. Only numbers and wire types matter to the server, so an enum is an `int32`,
 * and messages of one shape share a definition. `messages.ts` has the same in TypeScript.
 */
export const SCHEMA = `
edition = "2023";

message Empty {}
message Text { string text = 1; }
message User { string id = 1; }

message Decimal { string text = 1; int32 precision = 2; int32 scale = 3; }
message Literal {
  bytes binary = 2; int32 tinyint = 4; int32 smallint = 5; int32 int = 6; int64 bigint = 7;
  float float = 10; double double = 11; Decimal decimal = 12; string string = 13;
  int64 timestampNtz = 18; int32 months = 20; int64 duration = 21;
}
message Expression { Literal literal = 1; }

message Common { int64 planId = 2; }
message NamedTable { string name = 1; }
message Files { string format = 1; string schema = 2; map<string, string> options = 3; repeated string paths = 4; }
message Read { NamedTable table = 1; Files files = 2; }
message Sql { string text = 1; map<string, Expression> parameters = 4; }
message Rows { bytes arrow = 1; }
message Alias { Relation input = 1; string name = 2; }
message WithRelations { Relation root = 1; repeated Relation references = 2; }
message Relation {
  Common common = 1; Read read = 2; Sql sql = 10; Rows rows = 11; Alias alias = 16;
  WithRelations withRelations = 41;
}

message Write {
  Relation input = 1; string format = 2; string path = 3; int32 mode = 5;
  repeated string partitionBy = 7; map<string, string> options = 9;
}
message Command { Write write = 2; }
message Plan { Relation root = 1; Command command = 2; }

message Pair { string key = 1; string value = 2; }
message Pairs { repeated Pair pairs = 1; }
message ConfigOperation { Pairs set = 1; }
message ConfigRequest { string sessionId = 1; User user = 2; ConfigOperation operation = 3; string client = 4; }
message ConfigResponse { string serverSessionId = 4; }

message Explain { Plan plan = 1; int32 mode = 2; }
message AnalyzePlanRequest {
  string sessionId = 1; User user = 2; string client = 3; Explain explain = 5; string serverSessionId = 17;
}
message AnalyzePlanResponse { Text explain = 3; }

message Reattach { bool reattachable = 1; }
message RequestOption { Reattach reattach = 1; }
message ExecutePlanRequest {
  string sessionId = 1; User user = 2; Plan plan = 3; string client = 4; repeated RequestOption options = 5;
  string operationId = 6; string serverSessionId = 8;
}
message ReattachExecuteRequest {
  string sessionId = 1; User user = 2; string operationId = 3; string client = 4; string lastResponseId = 5;
  string serverSessionId = 6;
}
message ArrowBatch { bytes arrow = 2; }
message Metric { int64 value = 2; }
message OperatorMetrics { string name = 1; int64 id = 2; int64 parent = 3; map<string, Metric> values = 4; }
message Metrics { repeated OperatorMetrics operators = 1; }
message Stage { int64 tasks = 2; int64 completedTasks = 3; bool done = 5; }
message Progress { repeated Stage stages = 1; }
message ExecutePlanResponse {
  ArrowBatch batch = 2; Metrics metrics = 4; string responseId = 13;
  Empty complete = 14; Progress progress = 18;
}

message InterruptRequest { string sessionId = 1; User user = 2; string client = 3; int32 by = 4; string operationId = 6; }
message InterruptResponse { repeated string interrupted = 2; }
message ReleaseExecuteRequest { string sessionId = 1; User user = 2; string operationId = 3; string client = 4; Empty all = 5; }
message ReleaseExecuteResponse {}
message ReleaseSessionRequest { string sessionId = 1; User user = 2; string client = 3; }
message ReleaseSessionResponse {}

message FetchErrorDetailsRequest { string sessionId = 1; User user = 2; string errorId = 3; string client = 4; }
message Throwable { string condition = 1; }
message Exception { repeated string classes = 1; string message = 2; int32 cause = 4; Throwable throwable = 5; }
message FetchErrorDetailsResponse { int32 root = 1; repeated Exception exceptions = 2; }

// google.rpc.Status, whose one detail is a google.rpc.ErrorInfo.
message ErrorInfo { map<string, string> metadata = 3; }
message Detail { ErrorInfo info = 2; }
message Status { repeated Detail details = 3; }
`;
