// Installs Octaview's shader and builder, once for the whole project, and has them build this folder's prefabs.
// Written anew by every bake, so make no changes here. MIT licence: see LICENSE.txt.
#if UNITY_EDITOR
using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;

namespace Octaview.Folder$bake
{
    class OctaviewFolder : ScriptableObject
    {
        const string Bake = "$bake";
        const string Menu = $menu;
        const string AddMenu = Menu + "/Add to Selection as Last LOD";
        static readonly string[] SharedFiles = { $shared_files };

        // Assets cannot be relied on while scripts load.
        [InitializeOnLoadMethod]
        static void BuildOnceLoaded() => EditorApplication.delayCall += () => Run("BuildIfNew", Bake);

        [MenuItem(Menu + "/Rebuild")]
        static void Rebuild() => Run("Build", Bake);

        $add_items

        static void Run(string method, object argument)
        {
            if (!AssetDatabase.IsValidFolder("Packages/com.unity.render-pipelines.universal"))
            {
                if (method != "BuildIfNew" || !SessionState.GetBool("Octaview.WarnedOfPipeline", false))
                    Debug.LogWarning("Octaview's impostors need the Universal Render Pipeline, which this project lacks.");
                SessionState.SetBool("Octaview.WarnedOfPipeline", true);
                return;
            }
            // Folders with the same shared files have the same revision, and so one shader and one builder.
            var folder = Folder();
            var texts = SharedFiles.Select(file => File.ReadAllText(folder + "/Shared/" + file + ".txt").Replace("\r", "")).ToArray();
            var revision = Hash128.Compute(string.Concat(texts)).ToString().Substring(0, 8);
            var builder = AppDomain.CurrentDomain.GetAssemblies()
                .Select(assembly => assembly.GetType("Octaview.Revision" + revision + ".ImpostorBuilder"))
                .FirstOrDefault(type => type != null);
            if (builder != null)
                builder.GetMethod(method).Invoke(null, new[] { folder, argument });
            else
                Install(folder, texts, revision);
        }

        static string Folder()
        {
            var instance = CreateInstance<OctaviewFolder>();
            var path = AssetDatabase.GetAssetPath(MonoScript.FromScriptableObject(instance));
            DestroyImmediate(instance);
            return path.Substring(0, path.LastIndexOf('/'));
        }

        // Unity then compiles the builder and loads this script again. No file is ever replaced.
        static void Install(string folder, string[] texts, string revision)
        {
            var home = "Assets/Octaview/Shared " + revision + "/";
            var missing = Enumerable.Range(0, texts.Length).Where(index => !File.Exists(home + SharedFiles[index])).ToArray();
            if (missing.Length == 0)
                return;
            Directory.CreateDirectory(home);
            foreach (var index in missing)
                File.WriteAllText(home + SharedFiles[index], texts[index].Replace("OCTAVIEW_REVISION", revision));
            if (File.Exists(folder + "/LICENSE.txt") && !File.Exists(home + "LICENSE.txt"))
                File.Copy(folder + "/LICENSE.txt", home + "LICENSE.txt");
            AssetDatabase.Refresh();
        }
    }
}
#endif
