//! An echo server on tokio, with a task for each connection. Arguments: processors, then the bytes of a task's buffer.

use std::io::{self, Read};
use std::{env, process, thread};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpSocket, TcpStream};
use tokio::runtime::Builder;

const BACKLOG: u32 = 4096;

async fn echo(mut connection: TcpStream, buffer_bytes: usize) -> io::Result<()> {
    connection.set_nodelay(true)?;
    let mut buffer = vec![0; buffer_bytes];
    loop {
        match connection.read(&mut buffer).await? {
            0 => return Ok(()),
            length => connection.write_all(&buffer[..length]).await?,
        }
    }
}

async fn serve(buffer_bytes: usize) -> io::Result<()> {
    let socket = TcpSocket::new_v4()?;
    let host = env::var("RINGPOLL_HOST").unwrap_or("127.0.0.1".into());
    let port = env::var("RINGPOLL_PORT").unwrap_or("0".into());
    socket.bind(format!("{host}:{port}").parse().map_err(|_| io::ErrorKind::InvalidInput)?)?;
    let listener = socket.listen(BACKLOG)?;
    println!("listening on {}", listener.local_addr()?);
    // The input ends when the parent dies.
    thread::spawn(|| {
        let _ = io::stdin().read_to_end(&mut Vec::new());
        process::exit(0);
    });
    loop {
        let (connection, _) = listener.accept().await?;
        tokio::spawn(echo(connection, buffer_bytes));
    }
}

fn main() -> io::Result<()> {
    let numbers: Vec<usize> = env::args().skip(1).filter_map(|word| word.parse().ok()).collect();
    if numbers.len() != 2 {
        eprintln!("usage: echo_tokio PROCESSORS BUFFER_BYTES");
        process::exit(2);
    }
    let (processors, buffer_bytes) = (numbers[0], numbers[1]);
    // With one processor there is nothing to steal, and the single-threaded scheduler is the cheaper.
    let mut builder = if processors == 1 { Builder::new_current_thread() } else { Builder::new_multi_thread() };
    builder.worker_threads(processors).enable_io().build()?.block_on(serve(buffer_bytes))
}
