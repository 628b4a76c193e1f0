%% An echo server on gen_tcp, with a process for each connection. Argument: the bytes of a socket's buffer.
-module(echo_erlang).
-export([main/1]).

%% {active, N} delivers data as messages without a call for each, and still bounds the mailbox.
-define(MESSAGES, 100).

main([BufferBytes]) ->
    Host = os:getenv("RINGPOLL_HOST", "127.0.0.1"),
    {ok, Address} = inet:parse_ipv4_address(Host),
    {ok, Listener} = gen_tcp:listen(list_to_integer(os:getenv("RINGPOLL_PORT", "0")), [
        binary,
        {ip, Address},
        {active, false},
        {nodelay, true},
        {backlog, 4096},
        %% The replies that are still queued go out after the peer has ended its stream.
        {exit_on_close, false},
        {buffer, list_to_integer(BufferBytes)}
    ]),
    {ok, Port} = inet:port(Listener),
    spawn(fun() -> accept(Listener) end),
    io:format("listening on ~s:~b~n", [Host, Port]),
    await_end_of_input().

%% The process that accepts a connection serves it, so its socket needs no new owner.
accept(Listener) ->
    case gen_tcp:accept(Listener) of
        {ok, Socket} ->
            spawn(fun() -> accept(Listener) end),
            activate(Socket);
        {error, Reason} ->
            io:format(standard_error, "accept: ~p~n", [Reason]),
            halt(1)
    end.

activate(Socket) ->
    _ = inet:setopts(Socket, [{active, ?MESSAGES}]),
    echo(Socket).

echo(Socket) ->
    receive
        {tcp, Socket, Bytes} ->
            _ = gen_tcp:send(Socket, Bytes),
            echo(Socket);
        {tcp_passive, Socket} ->
            activate(Socket);
        {tcp_closed, Socket} ->
            gen_tcp:close(Socket);
        {tcp_error, Socket, _} ->
            gen_tcp:close(Socket)
    end.

%% The input ends when the parent dies.
await_end_of_input() ->
    case io:get_line("") of
        Line when is_list(Line) -> await_end_of_input();
        _ -> halt(0)
    end.
