"""Streams of bytes and text."""

TABLE = r"""
[StandardCharsets Charsets]
::UTF_8 Charset = "utf-8"
::ISO_8859_1 Charset = "latin-1"
::US_ASCII Charset = "ascii"

[Charset]
::forName(charset) Charset = a

[BufferedInputStream]
::new(InputStream, int...) InputStream = a

[BufferedOutputStream]
::new(OutputStream, int...) OutputStream = a

[ByteArrayInputStream]
::new(byte[]) InputStream = io.BytesIO(a)

[ByteArrayOutputStream]
::new() ByteArrayOutputStream = java.Buffer()
toByteArray() byte[] = this.getvalue()
size() int = len(this.getvalue())
toString(charset) String = this.getvalue().decode(a, "replace")

[GZIPInputStream]
::new(InputStream) InputStream = gzip.GzipFile(fileobj=a, mode="rb")

[ZipInputStream]
::new(InputStream) ZipInputStream = java.ZipInputStream(a)
getNextEntry() ZipEntry? = this.next_entry()
closeEntry() void = this.close_entry()

[GZIPOutputStream]
::new(OutputStream) OutputStream = java.GzipOutputStream(a) ## packed_bytes
finish() void = this.finish()

[ZipOutputStream]
::new(OutputStream) ZipOutputStream = java.ZipOutputStream(a) ## packed_bytes
putNextEntry(ZipEntry) void = this.put_next_entry(a)
closeEntry() void = this.close_entry()
finish() void = this.finish()

[ZipEntry]
::new(String) ZipEntry = java.new_entry(a)
getName() String = java.entry_name(this)
isDirectory() boolean = this.is_dir()

[InputStream]
readAllBytes() byte[] = this.read()
read() int = next(iter(this.read(1)), -1)
read(byte[]) int = java.read_into(this, a)
transferTo(OutputStream) void = shutil.copyfileobj(this, a)

[OutputStream]
write(byte[]) void = this.write(a)
write(byte[], int, int) void = this.write(a[b:][:c])
write(int) void = this.write(bytes([a & 0xFF]))

[InputStream OutputStream Reader Writer]
close() void = this.close()

[OutputStream Writer]
flush() void = this.flush()

[InputStreamReader]
::new(InputStream) Reader = java.Text(a)
::new(InputStream, charset) Reader = java.Text(a, b)

[OutputStreamWriter PrintWriter]
::new(OutputStream) PrintWriter = java.Text(a)
::new(OutputStream, charset) Writer = java.Text(a, b)

[StringWriter]
::new() StringWriter = java.StringWriter()
toString() String = this.getvalue()

[CharSource]
::wrap(chars) CharSource = functools.partial(io.StringIO, a, newline="")
openBufferedStream() BufferedReader = this()
read() String = this().read()
readLines() List<String> = list(java.lines(this()))
readFirstLine() String? = java.read_line(this())
lines() Stream<String> = java.lines(this())

[Closeables IOUtils]
::closeQuietly(any) void = java.close_quietly(a)

[Resources]
::toString(Resource, charset) String = java.Text(a, b).read()
::readLines(Resource, charset) List<String> = list(java.lines(java.Text(a, b)))

[StringReader]
::new(String) Reader = io.StringIO(a, newline="")

[BufferedReader]
::new(Reader, int...) BufferedReader = a
readLine() String? = java.read_line(this)
lines() Stream<String> = java.lines(this)

[BufferedWriter]
::new(Writer, int...) BufferedWriter = a
newLine() void = this.write("\n")

[PrintWriter]
::new(Writer) PrintWriter = a
print(text) void = this.write(a)
println(text...) void = print(*rest, file=this)

[Writer]
write|append(String) void = this.write(a)
write|append(char) void = this.write(a)

[ByteStreams IOUtils]
::copy(InputStream, OutputStream) void = shutil.copyfileobj(a, b)
::toByteArray(InputStream) byte[] = a.read()

[IOUtils]
::toString(InputStream, charset) String = a.read().decode(b, "replace")
::readLines(InputStream, charset) List<String> = list(java.lines(java.Text(a, b)))
::write(String, OutputStream, charset) void = b.write(a.encode(c, "replace"))

[CharStreams]
::toString(Reader) String = a.read()
::readLines(Reader) List<String> = list(java.lines(a))

[MessageDigest]
::getInstance(algorithm) MessageDigest = java.Digest(a)
update(byte[]) void = this.update(a)
update(byte[], int, int) void = this.update(a[b:][:c])
digest() byte[] = this.digest()
digest(byte[]) byte[] = this.digest(a)

[Base64]
::getEncoder() Base64.Encoder = base64
::getDecoder() Base64.Decoder = None

[Base64.Decoder]
decode(String) byte[] = java.base64_decode(a)

[Base64.Encoder]
encodeToString(byte[]) String = this.b64encode(a).decode()
"""
