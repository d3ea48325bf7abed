<tool id="cavscan_project" name="cavscan project" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>map protein domains onto the genome</description>
    <macros>
        <import>macros.xml</import>
    </macros>
    <expand macro="edam" operation="operation_0362"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        ln -s '$calls' calls &&
        ln -s '$genes' genes &&
        #if $proteins
            ln -s '$proteins' proteins &&
        #end if
        #if $tracks
            sh '$link_tracks' &&
        #end if
        cavscan project calls --genes genes --bed genome.bed --gff3 genome.gff3 --unplaced unplaced.tsv
        #if $proteins
            --proteins proteins
        #end if
        #if $tracks
            --tracks tracks --genome-tracks genome-tracks
        #end if
        @READING@
    ]]></command>
    <expand macro="link_tracks"/>
    <inputs>
        <expand macro="calls" name="calls"/>
        <param argument="--genes" type="data" format="gff3,gff3.gz,gtf,gtf.gz" label="Gene models" help="The annotation that the proteins came from."/>
        <param argument="--proteins" type="data" format="fasta,fasta.gz" optional="true" label="The proteins that were scanned" help="Recommended: their lengths reveal gene models of another release."/>
        <expand macro="tracks" help="The bedGraph collection from the same scan, to project as well."/>
        <expand macro="reading"/>
    </inputs>
    <outputs>
        <data name="bed" format="bed12" from_work_dir="genome.bed" label="${tool.name} on ${on_string}: BED12"/>
        <data name="gff3" format="gff3" from_work_dir="genome.gff3" label="${tool.name} on ${on_string}: GFF3"/>
        <data name="unplaced" format="tabular" from_work_dir="unplaced.tsv" label="${tool.name} on ${on_string}: not placed"/>
        <collection name="genome_tracks" type="list" label="${tool.name} on ${on_string}: tracks">
            <filter>tracks</filter>
            <discover_datasets pattern="(?P&lt;designation&gt;.+)\.bedgraph$" directory="genome-tracks" format="bedgraph"/>
        </collection>
    </outputs>
    <tests>
        <test expect_num_outputs="4">
            <param name="calls" value="hxb5.bed" ftype="bed"/>
            <param name="genes" value="genes.gff3" ftype="gff3"/>
            <param name="tracks">
                <collection type="list">
                    <element name="it%27s" value="hxb5.bedgraph" ftype="bedgraph"/>
                </collection>
            </param>
            <output name="bed" ftype="bed12">
                <assert_contents>
                    <has_line_matching expression="chr1\t752\t993\tPF00046\|Homeodomain\t\d+\t\+\t752\t993\t[\d,]+\t2\t68,103\t0,138"/>
                    <has_n_lines n="1"/>
                </assert_contents>
            </output>
            <output name="gff3" ftype="gff3">
                <assert_contents>
                    <has_line_matching expression="chr1\tcavscan\tprotein_match\t753\t993\t.*"/>
                </assert_contents>
            </output>
            <output name="unplaced" ftype="tabular">
                <assert_contents>
                    <has_n_lines n="1"/>
                </assert_contents>
            </output>
            <output_collection name="genome_tracks" type="list" count="1">
                <element name="it%27s" ftype="bedgraph">
                    <assert_contents>
                        <has_line_matching expression="chr1\t100\t103\t-?\d+\.\d+"/>
                    </assert_contents>
                </element>
            </output_collection>
        </test>
    </tests>
    <help><![CDATA[
**What it does**

Takes the calls of **cavscan scan**, which lie on proteins, and finds the bases that encode them, so that a genome browser
can show domains beside genes. A domain that crosses an intron gets one block for each exon.

A protein is matched to its gene by its id. Gene models from NCBI, Ensembl, GENCODE, AUGUSTUS, BRAKER, Prodigal, Phytozome,
MetaEuk and miniprot work as they are. The genome's sequence is not needed. If the scan had any option under *Reading
proteins*, repeat it.

**Outputs**

- *BED12* and *GFF3*: the calls in genome coordinates.
- *Not placed*: every call that has no place, with the reason. If it lists most of them, the gene models are probably not
  those that the proteins came from.
- *Tracks*, if you gave some: each base has the value of its residue.
    ]]></help>
    <expand macro="citations"/>
</tool>
