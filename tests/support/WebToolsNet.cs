// Declarations of the part of WebTools.NET that exports use. The session has no browser: every snapshot
// is the one in page.json, and every operation is printed as a line of JSON.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Text.Json;
using System.Threading.Tasks;
using WebTools.NET.Browsing;
using WebTools.NET.Models;

namespace WebTools.NET.Models
{
    public enum EBrowserOperationType
    {
        Navigate, Click, Fill, FillForm, Select, Submit, ScrollDown, ScrollUp, WaitFor, Back, Snapshot
    }

    public sealed record FormFieldValue(int ElementIndex, string Value);

    public sealed record BrowserOperation(
        EBrowserOperationType Type,
        int? ElementIndex = null,
        string? Value = null,
        IReadOnlyList<FormFieldValue>? Fields = null);

    public sealed record Element(int Index, string Tag, string? Type, string? Text, string? Href, string? Name);

    public sealed record Snapshot(string Url, string Content, string? Error, IReadOnlyList<Element> Elements);

    public sealed class BrowserSessionOptions
    {
        public int MaxOperations { get; init; } = 50;
    }
}

namespace WebTools.NET.Browsing
{
    public sealed class Browser : IAsyncDisposable
    {
        public ValueTask DisposeAsync() => default;
    }

    public sealed class BrowserSessionFactory
    {
        public Browser Create() => new();
    }
}

namespace WebTools.NET
{
    public sealed class BrowserSession : IAsyncDisposable
    {
        private int left;

        public BrowserSession(Browser browser, BrowserSessionOptions options) => left = options.MaxOperations + 1;

        public Task<Snapshot> StartAsync(string url) => ExecuteAsync(new(EBrowserOperationType.Navigate, Value: url));

        public Task<Snapshot> ExecuteAsync(BrowserOperation step)
        {
            var shown = new { Type = step.Type.ToString(), step.ElementIndex, step.Value, step.Fields };
            Console.WriteLine(JsonSerializer.Serialize(shown));
            var page = JsonSerializer.Deserialize<Snapshot>(File.ReadAllText("page.json"))!;
            return Task.FromResult(left-- > 0 ? page : page with { Error = "Operation limit reached" });
        }

        public ValueTask DisposeAsync() => default;
    }
}
