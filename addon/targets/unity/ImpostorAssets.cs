// The textures, materials and meshes of one folder. Written by Octaview. MIT licence: see LICENSE.txt.
#if UNITY_EDITOR
using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using UnityEngine.Rendering;
using Object = UnityEngine.Object;

namespace Octaview.RevisionOCTAVIEW_REVISION
{
    class ImpostorAssets
    {
        const int FloatsPerVertex = 12;
        readonly string folder;

        public ImpostorAssets(string folder)
        {
            this.folder = folder;
        }

        public string PathOf(string file) => folder + "/" + file;
        public Mesh Card(Asset asset) => Load<Mesh>(asset.name + " Card.asset");

        T Load<T>(string file) where T : Object
        {
            var asset = AssetDatabase.LoadAssetAtPath<T>(PathOf(file));
            if (asset == null)
                throw new InvalidOperationException(
                    "Octaview could not load " + PathOf(file) + ". Copy the folder again, and choose Tools > Octaview > Rebuild.");
            return asset;
        }

        // The asset of an earlier bake is kept, so that what refers to it stays whole.
        T OwnAsset<T>(string file, Func<T> create) where T : Object
        {
            var asset = AssetDatabase.LoadAssetAtPath<T>(PathOf(file));
            if (asset == null)
            {
                asset = create();
                AssetDatabase.CreateAsset(asset, PathOf(file));
            }
            return asset;
        }

        public void ImportTexture(TextureFile texture)
        {
            Load<Texture2D>(texture.file);
            var importer = (TextureImporter)AssetImporter.GetAtPath(PathOf(texture.file));
            int width, height;
            importer.GetSourceTextureWidthAndHeight(out width, out height);
            var size = Mathf.Max(32, Mathf.NextPowerOfTwo(Mathf.Max(width, height)));
            // The settings are the user's, until a bake asks for others. An atlas is right only at its full size.
            var mark = "Octaview " + JsonUtility.ToJson(texture);
            var isNew = importer.userData != mark;
            if (!isNew && (!texture.is_atlas || importer.maxTextureSize >= size))
                return;
            if (isNew)
                SetUp(importer, texture);
            importer.userData = mark;
            importer.maxTextureSize = size;
            importer.SaveAndReimport();
        }

        static void SetUp(TextureImporter importer, TextureFile texture)
        {
            // As a normal map, an atlas would lose the normal's Z and the height.
            importer.textureType = texture.content == "bumps" ? TextureImporterType.NormalMap : TextureImporterType.Default;
            // High quality is BC7, or ASTC 4 x 4 on phones.
            importer.textureCompression =
                texture.content == "exact" ? TextureImporterCompression.Uncompressed : TextureImporterCompression.CompressedHQ;
            importer.sRGBTexture = texture.content == "colour";
            importer.alphaSource = TextureImporterAlphaSource.FromInput;
            importer.alphaIsTransparency = false;
            importer.wrapMode =
                texture.wrap == "REPEAT" ? TextureWrapMode.Repeat : texture.wrap == "MIRROR" ? TextureWrapMode.Mirror : TextureWrapMode.Clamp;
            importer.filterMode = texture.is_closest ? FilterMode.Point : FilterMode.Trilinear;
            importer.mipmapEnabled = true;
            importer.mipmapFilter = TextureImporterMipFilter.BoxFilter;
            importer.mipMapsPreserveCoverage = false;
            if (!texture.is_atlas)
                return;
            // The shader picks mip levels by their number.
            importer.anisoLevel = 0;
            importer.npotScale = TextureImporterNPOTScale.None;
            importer.streamingMipmaps = false;
            importer.ignoreMipmapLimit = true;
        }

        void Apply(Values values, Material material)
        {
            foreach (var vector in values.vectors)
                material.SetVector("_Ov" + vector.name, new Vector4(vector.value[0], vector.value[1], vector.value[2], vector.value[3]));
            foreach (var texture in values.textures)
                material.SetTexture("_Ov" + texture.name, texture.file == "" ? null : Load<Texture2D>(texture.file));
            EditorUtility.SetDirty(material);
        }

        // The user's values stay. The quality is set again only where the export names another.
        public Material BuildMaterial(Asset asset, Shader shader, int quality)
        {
            var material = OwnAsset(asset.name + " Impostor.mat", () => new Material(shader));
            var exported = material.GetTag("OctaviewQuality", false, "");
            if (material.shader != shader)
                material.shader = shader;
            if (exported == "")
            {
                material.enableInstancing = true;
                material.shaderKeywords = new string[0];
                material.SetFloat("_EmissionStrength", 1);
            }
            if (exported != quality.ToString())
                material.SetFloat("_Quality", quality);
            material.SetOverrideTag("OctaviewQuality", quality.ToString());
            Apply(asset.material, material);
            return material;
        }

        // A variant takes its parent's controls, so the mesh and the impostor have one set of them.
        Material Variant(string file, Material parent)
        {
            var material = OwnAsset(file, () => new Material(parent) { parent = parent });
            if (material.parent != parent)
                material.parent = parent;
            return material;
        }

        public Material BuildMeshMaterial(Asset asset, Values values, Material parent)
        {
            var material = Variant(asset.name + " Mesh " + values.name + ".mat", parent);
            var isTwoSided = values.vectors.First(vector => vector.name == "MeshPassing").value[3] > 0;
            material.SetFloat("_OvCull", (float)(isTwoSided ? CullMode.Off : CullMode.Back));
            material.SetFloat("_OvMesh", 1);
            material.EnableKeyword("_OV_MESH");
            Apply(values, material);
            return material;
        }

        // Another shader's mesh has no shade of its own beyond the shadow distance, so its impostor has none.
        public Material MaterialForOtherMeshes(Asset asset)
        {
            var parent = Load<Material>(asset.name + " Impostor.mat");
            return OwnAsset(asset.name + " Impostor LOD.mat", () =>
            {
                var material = new Material(parent) { parent = parent };
                material.SetFloat("_SelfShadow", 0);
                return material;
            });
        }

        // The shader places each corner by its number in U.
        public Mesh BuildCard(Asset asset)
        {
            var card = OwnAsset(asset.name + " Card.asset", () => new Mesh());
            var center = new Vector3(asset.center[0], asset.center[1], asset.center[2]);
            var corners = Enumerable.Range(0, asset.corners.Length / 2);
            card.Clear();
            card.vertices = corners.Select(i => center + asset.radius * new Vector3(asset.corners[2 * i], asset.corners[2 * i + 1], 0)).ToArray();
            card.uv = corners.Select(i => new Vector2(i, 0)).ToArray();
            card.triangles = asset.triangles;
            card.bounds = new Bounds(center, 2 * asset.radius * Vector3.one);
            EditorUtility.SetDirty(card);
            return card;
        }

        // Its file has each vertex's position, normal, UV and colour, and then each material's indices.
        public Mesh BuildNearMesh(Asset asset)
        {
            var bytes = File.ReadAllBytes(PathOf(asset.mesh_file));
            var v = new float[asset.vertex_count * FloatsPerVertex];
            var offset = v.Length * sizeof(float);
            Buffer.BlockCopy(bytes, 0, v, 0, offset);
            var starts = Enumerable.Range(0, asset.vertex_count).Select(index => index * FloatsPerVertex);
            var mesh = OwnAsset(asset.name + " Mesh.asset", () => new Mesh());
            mesh.Clear();
            mesh.indexFormat = asset.vertex_count > ushort.MaxValue ? IndexFormat.UInt32 : IndexFormat.UInt16;
            mesh.vertices = starts.Select(i => new Vector3(v[i], v[i + 1], v[i + 2])).ToArray();
            mesh.normals = starts.Select(i => new Vector3(v[i + 3], v[i + 4], v[i + 5])).ToArray();
            mesh.uv = starts.Select(i => new Vector2(v[i + 6], v[i + 7])).ToArray();
            mesh.colors = starts.Select(i => new Color(v[i + 8], v[i + 9], v[i + 10], v[i + 11])).ToArray();
            mesh.subMeshCount = asset.index_counts.Length;
            for (var part = 0; part < asset.index_counts.Length; part++)
            {
                var indices = new int[asset.index_counts[part]];
                Buffer.BlockCopy(bytes, offset, indices, 0, indices.Length * sizeof(int));
                offset += indices.Length * sizeof(int);
                mesh.SetTriangles(indices, part);
            }
            mesh.RecalculateBounds();
            mesh.RecalculateTangents();
            EditorUtility.SetDirty(mesh);
            return mesh;
        }
    }
}
#endif
